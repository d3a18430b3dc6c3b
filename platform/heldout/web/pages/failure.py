from fastapi import Request, Response
from fastapi.responses import PlainTextResponse


def failure_page(request: Request, status: int, message: str) -> Response:
    return PlainTextResponse(message, status)
