"""What a route knows of its request: the site, who asks, and from where."""

from collections.abc import Callable
from typing import Annotated
from urllib.parse import urlsplit

from fastapi import Depends, Path, Query, Request, Response
from fastapi.security import HTTPAuthorizationCredentials, HTTPBearer
from pydantic import AfterValidator

from heldout.errors import NotSignedInError
from heldout.protocol import is_loopback
from heldout.records.accounts import LIFETIMES
from heldout.records.tables import MAX_ID, CredentialKind, User
from heldout.services import access, login
from heldout.services.site import Site

SESSION_COOKIE = "heldout_session"
PROXY_HEADERS = (
    "forwarded",
    "x-forwarded-for",
    "x-forwarded-host",
    "x-forwarded-proto",
    "x-real-ip",
    "via",
)


def _storable(text: str) -> str:
    if "\0" in text:
        raise ValueError("holds a NUL character; save the file as UTF-8 text")
    try:
        text.encode()
    except UnicodeEncodeError as error:
        raise ValueError("is not valid Unicode") from error
    return text


# JSON and forms can spell characters that no database stores. Use this for every text field.
Text = Annotated[str, AfterValidator(_storable)]
Id = Annotated[int, Path(ge=1, le=MAX_ID)]
PageNumber = Annotated[int, Query(ge=1, le=1_000_000)]


async def current_site(request: Request) -> Site:
    site: Site = request.app.state.site
    return site


CurrentSite = Annotated[Site, Depends(current_site)]
Bearer = Annotated[HTTPAuthorizationCredentials | None, Depends(HTTPBearer(auto_error=False))]


def current_viewer(request: Request, site: CurrentSite, bearer: Bearer) -> access.Viewer:
    viewer = None
    if bearer is not None:
        viewer = login.identify(site, CredentialKind.TOKEN, bearer.credentials)
        if viewer is None:
            raise NotSignedInError("The API token is wrong or has been revoked.")
    elif secret := request.cookies.get(SESSION_COOKIE):
        viewer = login.identify(site, CredentialKind.SESSION, secret)
    request.state.viewer = viewer
    return viewer


Viewer = Annotated[access.Viewer, Depends(current_viewer)]


async def current_user(viewer: Viewer) -> User:
    return access.require_user(viewer)


async def current_instructor(viewer: Viewer) -> User:
    return access.require_instructor(viewer)


async def sender(request: Request, site: CurrentSite, bearer: Bearer) -> Callable[[], User]:
    return lambda: access.require_user(current_viewer(request, site, bearer))


SignedIn = Annotated[User, Depends(current_user)]
Instructor = Annotated[User, Depends(current_instructor)]
# Finds the signed-in user when it is called, so that a route can do that in its own lane.
Sender = Annotated[Callable[[], User], Depends(sender)]


def site_url(request: Request) -> str:
    """The address that users know the site by, with no slash at the end."""
    return str(request.app.state.site.settings.public_url or request.base_url).rstrip("/")


def client_address(request: Request) -> str:
    return request.client.host if request.client else ""


def is_local(request: Request) -> bool:
    """The server listens on loopback, and nothing hints at a proxy or tunnel in front of it."""
    settings = request.app.state.site.settings
    if settings.public_url or any(header in request.headers for header in PROXY_HEADERS):
        return False
    urls = [f"//{request.headers.get('host', '')}", *request.headers.getlist("origin")]
    try:
        hosts = [urlsplit(url).hostname or "" for url in urls]
    except ValueError:
        return False
    return all(map(is_loopback, [settings.host, *hosts]))


def sign_in(request: Request, response: Response, user: User) -> None:
    response.set_cookie(
        SESSION_COOKIE,
        login.start_session(request.app.state.site, user),
        max_age=int(LIFETIMES[CredentialKind.SESSION].total_seconds()),
        secure=site_url(request).startswith("https:"),
        httponly=True,
        samesite="lax",
    )


def sign_out(request: Request, response: Response) -> None:
    secret = request.cookies.get(SESSION_COOKIE, "")
    login.give_up(request.app.state.site, CredentialKind.SESSION, secret)
    response.delete_cookie(SESSION_COOKIE)
