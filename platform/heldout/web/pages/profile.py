"""One's own record, password and API tokens."""

from typing import Annotated

from fastapi import APIRouter, Form, Request, Response

from heldout.errors import InvalidError
from heldout.records.tables import User
from heldout.services import leaderboards, login, profile, tokens
from heldout.web import context
from heldout.web.context import CurrentSite, Id, SignedIn, Text
from heldout.web.lanes import PASSWORDS
from heldout.web.pages.forms import FormState, Typed
from heldout.web.pages.rendering import redirect, render

router = APIRouter(prefix="/profile")


def _page(request: Request, user: User, form: FormState, new_token: str = "") -> Response:
    site = request.app.state.site
    return render(
        request,
        "accounts/profile.html",
        status=form.status,
        form=form,
        profile=profile.view_profile(site, user),
        board=leaderboards.overall_board(site, user),
        tokens=tokens.list_tokens(site, user),
        new_token=new_token,
    )


@router.get("")
def profile_page(request: Request, user: SignedIn) -> Response:
    return _page(request, user, FormState())


@router.post("/password")
async def change_password(
    request: Request, site: CurrentSite, user: SignedIn, current: Typed = "", password: Typed = ""
) -> Response:
    def answer() -> Response:
        form = FormState()
        with form.catching("current", password=InvalidError):
            login.change_password(site, user, current, password, context.client_address(request))
            response = redirect("/profile", "Password changed. Other browsers are signed out.")
            context.sign_in(request, response, user)
            return response
        return _page(request, user, form)

    return await PASSWORDS.run(answer)


@router.post("/tokens")
def create_token(
    request: Request,
    site: CurrentSite,
    user: SignedIn,
    label: Annotated[Text, Form(max_length=100)] = "",
) -> Response:
    form, token = FormState(), ""
    with form.catching("label"):
        token = tokens.create_token(site, user, label)
    return _page(request, user, form, token)


@router.post("/tokens/{token_id}/revoke")
def revoke_token(site: CurrentSite, user: SignedIn, token_id: Id) -> Response:
    tokens.revoke_token(site, user, token_id)
    return redirect("/profile", "The token is revoked.")
