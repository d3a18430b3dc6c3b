"""What every request passes through: the cross-site check, and the security headers."""

import secrets

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

SAFE_METHODS = ("GET", "HEAD", "OPTIONS")
CONTENT_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self' 'nonce-{nonce}'; "
    "img-src 'self' data:; font-src 'self'; connect-src 'self'; "
    "form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
)
FIXED_HEADERS = {
    "x-content-type-options": "nosniff",
    "referrer-policy": "same-origin",
    "cross-origin-opener-policy": "same-origin",
    "cross-origin-resource-policy": "same-origin",
}


def protect(scope: Scope, headers: MutableHeaders) -> None:
    headers.update(FIXED_HEADERS)
    headers["content-security-policy"] = CONTENT_POLICY.format(nonce=scope["state"]["style_nonce"])
    headers.setdefault("cache-control", "no-store")  # computers in a lab are shared
    if scope["scheme"] == "https" or scope["app"].state.site.settings.url.startswith("https:"):
        headers["strict-transport-security"] = "max-age=15552000"


class Guard:
    def __init__(self, app: ASGIApp, public_url: str | None) -> None:
        self._app = app
        self._public_url = (public_url or "").rstrip("/").lower()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        # The editor adds its own style sheet, which this lets through.
        scope.setdefault("state", {})["style_nonce"] = secrets.token_urlsafe(16)

        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                protect(scope, MutableHeaders(scope=message))
            await send(message)

        return await (self._refusal(scope) or self._app)(scope, receive, send_with_headers)

    def _refusal(self, scope: Scope) -> JSONResponse | None:
        if "\0" in scope["path"] or b"%00" in scope["query_string"]:
            return JSONResponse({"detail": "The address holds a NUL character."}, 400)
        if scope["method"] not in SAFE_METHODS and self._is_cross_site(Headers(scope=scope)):
            return JSONResponse({"detail": "A request from another site was refused."}, 403)
        return None

    def _is_cross_site(self, headers: Headers) -> bool:
        """Browsers send one of these headers with every such request; other clients, neither."""
        if "sec-fetch-site" in headers:
            return headers["sec-fetch-site"] not in ("same-origin", "none")
        if "origin" not in headers:
            return False
        origin, host = headers["origin"].lower(), headers.get("host", "").lower()
        return origin not in (self._public_url or None, f"http://{host}", f"https://{host}")
