"""The pages on which instructors manage accounts."""

from typing import Annotated

from fastapi import APIRouter, Form, Request, Response

from heldout.records.accounts import LIFETIMES
from heldout.records.tables import CredentialKind, Role, User
from heldout.services.site import Site
from heldout.services.teach import users, work
from heldout.web.context import CurrentSite, Id, Instructor, PageNumber, site_url
from heldout.web.pages.forms import FormState, Typed
from heldout.web.pages.rendering import redirect, render
from heldout.web.teach.filters import AnyRole, Search

router = APIRouter(prefix="/users")

ChosenRole = Annotated[Role, Form()]


@router.get("")
def users_page(
    request: Request,
    site: CurrentSite,
    user: Instructor,
    page: PageNumber = 1,
    search: Search = "",
    role: AnyRole = "",
) -> Response:
    found = users.list_accounts(site, user, page, search, role or None)
    form = FormState(search=search, role=role)
    return render(request, "teach/users.html", found=found, form=form)


@router.get("/new")
def new_user_page(request: Request, user: Instructor) -> Response:
    return render(request, "teach/new_user.html", form=FormState())


@router.post("/new")
def add_user(
    request: Request,
    site: CurrentSite,
    user: Instructor,
    name: Typed = "",
    role: ChosenRole = Role.LEARNER,
) -> Response:
    form = FormState(name=name, role=role)
    with form.catching("name"):
        return _link_page(request, site, user, *users.add_account(site, user, name, role))
    return render(request, "teach/new_user.html", status=form.status, form=form)


@router.get("/{number}")
def user_page(
    request: Request, site: CurrentSite, user: Instructor, number: Id, page: PageNumber = 1
) -> Response:
    account = users.view_account(site, user, number)
    found = work.submissions_by(site, user, number, page)
    return render(request, "teach/user.html", account=account, found=found)


@router.post("/{number}/role")
def set_role(site: CurrentSite, user: Instructor, number: Id, role: ChosenRole) -> Response:
    users.set_role(site, user, number, role)
    if number == user.id and role == Role.LEARNER:
        return redirect("/", "You are a learner now.")
    return redirect(f"/teach/users/{number}", f"The role is now {role}.")


@router.post("/{number}/password-link")
def password_link(request: Request, site: CurrentSite, user: Instructor, number: Id) -> Response:
    return _link_page(request, site, user, number, users.issue_password_link(site, user, number))


@router.post("/{number}/sign-out")
def sign_out(site: CurrentSite, user: Instructor, number: Id) -> Response:
    users.sign_out_everywhere(site, user, number)
    return redirect(f"/teach/users/{number}", "Every API token and browser session is revoked.")


def _link_page(request: Request, site: Site, user: User, number: int, secret: str) -> Response:
    """No redirect: the secret is kept nowhere, not even in a cookie."""
    return render(
        request,
        "teach/password_link.html",
        account=users.view_account(site, user, number),
        address=f"{site_url(request)}/password/{secret}",
        days=LIFETIMES[CredentialKind.PASSWORD_LINK].days,
    )
