"""The ways in and out: signing in, signing up, and the one-time links."""

import re

from fastapi import APIRouter, Request, Response

from heldout.errors import ConflictError, ForbiddenError, InvalidError
from heldout.records.accounts import clean_name
from heldout.records.tables import User
from heldout.services import login, signup
from heldout.web import context
from heldout.web.context import CurrentSite, Viewer
from heldout.web.lanes import PASSWORDS
from heldout.web.pages.forms import FormState, Typed
from heldout.web.pages.rendering import redirect, render

router = APIRouter()

# Browsers read a backslash as a slash and drop tabs, so either could spell another host.
PATH_ON_THIS_SITE = re.compile(r"/(?!/)[^\\\x00-\x20]*")


def _safe(destination: str) -> str:
    return destination if PATH_ON_THIS_SITE.fullmatch(destination) else "/"


def _page(request: Request, template: str, form: FormState, destination: str = "/") -> Response:
    policy = signup.signup_policy(request.app.state.site, local=context.is_local(request))
    return render(
        request,
        f"accounts/{template}.html",
        status=form.status,
        form=form,
        next=_safe(destination),
        policy=policy,
    )


def _enter(request: Request, user: User, destination: str, notice: str = "") -> Response:
    response = redirect(_safe(destination), notice)
    context.sign_in(request, response, user)
    return response


def _new_account_form(name: str, **typed: str) -> FormState:
    """With the name checked first, any other invalid input is the password."""
    form = FormState(name=name, **typed)
    with form.catching("name"):
        clean_name(name)
    return form


@router.get("/login")
def login_page(request: Request, viewer: Viewer, next: str = "/") -> Response:
    return redirect(_safe(next)) if viewer else _page(request, "login", FormState(), next)


@router.post("/login")
async def log_in(
    request: Request, site: CurrentSite, name: Typed = "", password: Typed = "", next: Typed = "/"
) -> Response:
    def answer() -> Response:
        form = FormState(name=name)
        with form.catching("password"):
            user = login.check_password(site, name, password, context.client_address(request))
            return _enter(request, user, next)
        return _page(request, "login", form, next)

    return await PASSWORDS.run(answer)


@router.post("/logout")
def log_out(request: Request) -> Response:
    response = redirect("/")
    context.sign_out(request, response)
    return response


@router.get("/signup")
def signup_page(request: Request, viewer: Viewer, next: str = "/", code: str = "") -> Response:
    if viewer:
        return redirect(_safe(next))
    return _page(request, "signup", FormState(join_code=code), next)


@router.post("/signup")
async def sign_up(
    request: Request,
    site: CurrentSite,
    name: Typed = "",
    password: Typed = "",
    join_code: Typed = "",
    next: Typed = "/",
) -> Response:
    def answer() -> Response:
        form = _new_account_form(name, join_code=join_code)
        if not form.errors:
            with form.catching(name=ConflictError, password=InvalidError, join_code=ForbiddenError):
                local = context.is_local(request)
                user = signup.sign_up(site, name, password, join_code, local=local)
                return _enter(request, user, next)
        return _page(request, "signup", form, next)

    return await PASSWORDS.run(answer)


@router.get("/setup/{secret}")
def setup_page(request: Request, site: CurrentSite, secret: str) -> Response:
    signup.require_setup_link(site, secret)
    return _page(request, "setup", FormState())


@router.post("/setup/{secret}")
async def set_up(
    request: Request, site: CurrentSite, secret: str, name: Typed = "", password: Typed = ""
) -> Response:
    def answer() -> Response:
        signup.require_setup_link(site, secret)
        form = _new_account_form(name)
        if not form.errors:
            with form.catching(name=ConflictError, password=InvalidError):
                user = signup.create_first_instructor(site, secret, name, password)
                return _enter(request, user, "/", "You are this site's instructor. See Teach.")
        return _page(request, "setup", form)

    return await PASSWORDS.run(answer)


@router.get("/password/{secret}")
def password_page(request: Request, site: CurrentSite, secret: str) -> Response:
    return _page(request, "password", FormState(name=login.password_link_owner(site, secret).name))


@router.post("/password/{secret}")
async def set_password(
    request: Request, site: CurrentSite, secret: str, password: Typed = ""
) -> Response:
    def answer() -> Response:
        form = FormState(name=login.password_link_owner(site, secret).name)
        with form.catching(password=InvalidError):
            user = login.use_password_link(site, secret, password)
            return _enter(request, user, "/", "Your password is set.")
        return _page(request, "password", form)

    return await PASSWORDS.run(answer)
