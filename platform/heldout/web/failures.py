"""Turns a failure into a status and one sentence: JSON for the API, a page for the rest."""

from math import ceil

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from starlette.exceptions import HTTPException

from heldout import errors
from heldout.web.guard import protect
from heldout.web.pages.failure import failure_page
from heldout.web.statuses import status_of

UNAVAILABLE_RETRY_SECONDS = 5


def handle_failures(app: FastAPI) -> None:
    @app.exception_handler(errors.HeldoutError)
    def known(request: Request, error: errors.HeldoutError) -> Response:
        response = _answer(request, status_of(error), str(error))
        if isinstance(error, errors.TryLaterError):
            response.headers["retry-after"] = str(max(1, ceil(error.retry_after_seconds)))
        elif isinstance(error, errors.UnavailableError):
            response.headers["retry-after"] = str(UNAVAILABLE_RETRY_SECONDS)
        elif isinstance(error, errors.NotSignedInError):
            response.headers["www-authenticate"] = "Bearer"
        return response

    @app.exception_handler(RequestValidationError)
    def malformed(request: Request, error: RequestValidationError) -> Response:
        first = error.errors()[0]
        if first["type"] == "json_invalid":
            return _answer(request, 422, "The body is not valid JSON.")
        if isinstance(first.get("input"), bytes):
            return _answer(request, 422, "Send the body with Content-Type: application/json.")
        place = ".".join(map(str, first["loc"][1:] or first["loc"]))
        return _answer(request, 422, f"{place}: {first['msg'].removeprefix('Value error, ')}.")

    @app.exception_handler(HTTPException)
    def unrouted(request: Request, error: HTTPException) -> Response:
        response = _answer(request, error.status_code, f"{error.detail}.")
        response.headers.update(error.headers or {})
        return response

    @app.exception_handler(Exception)
    def unexpected(request: Request, error: Exception) -> Response:
        """The server logs it. This runs outside the guard, and may have no database to ask."""
        request.state.viewer = None
        response = _answer(request, 500, "Heldout failed, not you. The cause is in its log.")
        protect(request.scope, response.headers)
        return response


def _answer(request: Request, status: int, message: str) -> Response:
    message = message.encode(errors="replace").decode()
    if request.scope["path"].startswith(("/api/", "/healthz", "/metrics")):
        return JSONResponse({"detail": message}, status)
    return failure_page(request, status, message)
