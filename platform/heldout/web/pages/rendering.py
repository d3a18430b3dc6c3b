"""Turns a template into a page. The components that templates share are in templates/_ui.html."""

from datetime import UTC, datetime
from typing import Any
from urllib.parse import quote, unquote, urlencode

from fastapi import Request, Response
from fastapi.responses import HTMLResponse, RedirectResponse
from jinja2 import Environment, FileSystemLoader, StrictUndefined

from heldout.paths import TEMPLATES
from heldout.web.context import current_viewer
from heldout.web.pages.markdown import inline_markdown, markdown
from heldout.web.pages.static import static_url

NOTICE_COOKIE = "heldout_notice"
NOTICE_SECONDS = 60
MAX_NOTICE_LENGTH = 300  # quoted, it must fit in a cookie


def render(request: Request, template: str, *, status: int = 200, **context: Any) -> Response:
    """Every template also gets `request` and `viewer`."""
    if not hasattr(request.state, "viewer"):
        current_viewer(request, request.app.state.site, None)
    notice = unquote(request.cookies.get(NOTICE_COOKIE, ""))
    shared = {"request": request, "viewer": request.state.viewer, "flash": notice}
    response = HTMLResponse(environment.get_template(template).render(shared | context), status)
    if notice:
        response.delete_cookie(NOTICE_COOKIE)
    return response


def redirect(url: str, notice: str = "") -> Response:
    """After a form has been taken. The next page shows the notice, once."""
    response = RedirectResponse(url, 303)
    if notice:
        text = quote(notice[:MAX_NOTICE_LENGTH], safe="")
        response.set_cookie(NOTICE_COOKIE, text, max_age=NOTICE_SECONDS, httponly=True)
    return response


def here(request: Request, **changes: object) -> str:
    """This page's path and query, with these parameters changed."""
    query = urlencode(dict(request.query_params) | changes)
    return quote(request.scope["path"]) + (f"?{query}" if query else "")


def score(value: float | None) -> str:
    return "–" if value is None else f"{value:,.4f}".replace("-", "−")


def number(value: float | None) -> str:
    return "–" if value is None else f"{value:,.10g}".replace("-", "−")


def plural(count: float, noun: str, many: str = "") -> str:
    return f"{number(count)} {noun if count == 1 else many or noun + 's'}"


def utc(moment: datetime) -> datetime:
    return moment.astimezone(UTC)


environment = Environment(
    loader=FileSystemLoader(TEMPLATES),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
environment.globals.update(static=static_url, here=here)
environment.filters.update(
    markdown=markdown,
    inline_markdown=inline_markdown,
    score=score,
    number=number,
    plural=plural,
    utc=utc,
)
