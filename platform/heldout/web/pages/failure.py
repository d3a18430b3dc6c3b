"""The page that says what went wrong."""

from contextlib import suppress
from urllib.parse import urlencode, urlsplit

from fastapi import Request, Response

from heldout.errors import HeldoutError
from heldout.web.context import current_viewer
from heldout.web.pages.rendering import here, redirect, render

TITLES = {
    403: "This is not open to you",
    404: "Nothing here",
    413: "That is too large",
    429: "Not so fast",
    503: "Back in a moment",
}


def failure_page(request: Request, status: int, message: str) -> Response:
    if status == 401 and "authorization" not in request.headers:
        return redirect(f"/login?{urlencode({'next': _way_back(request)})}")
    if not hasattr(request.state, "viewer"):
        request.state.viewer = None
        with suppress(HeldoutError):  # the database may be what failed
            current_viewer(request, request.app.state.site, None)
    if message == "Not Found.":
        message = "There is no page at this address."
    title = TITLES.get(status, "That did not work")
    return render(request, "failure.html", status=status, code=status, title=title, message=message)


def _way_back(request: Request) -> str:
    """A form's own address cannot be opened, so its sender returns to the page that held it."""
    if request.method == "GET":
        return here(request)
    with suppress(ValueError):
        return urlsplit(request.headers.get("referer", "/"))._replace(scheme="", netloc="").geturl()
    return "/"
