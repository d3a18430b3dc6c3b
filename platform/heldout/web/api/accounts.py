"""Signing up, signing in, and tokens."""

from typing import Annotated

from fastapi import APIRouter, Request, Response
from pydantic import BaseModel, Field

from heldout.records.tables import CredentialKind, User
from heldout.services import login, signup, tokens
from heldout.web import context
from heldout.web.context import CurrentSite, Id, SignedIn, Text
from heldout.web.lanes import PASSWORDS

router = APIRouter(tags=["accounts"])

Typed = Annotated[Text, Field(max_length=2000)]
Label = Annotated[Text, Field(max_length=100)]


class Credentials(BaseModel):
    name: Typed
    password: Typed


class Signup(Credentials):
    join_code: Typed = ""


class TokenLogin(Credentials):
    label: Label = "heldout login"


class TokenRequest(BaseModel):
    label: Label = ""


class Me(BaseModel):
    id: int
    name: str
    role: str

    @classmethod
    def of(cls, user: User) -> "Me":
        return cls(id=user.id, name=user.name, role=user.role)


class NewToken(BaseModel):
    token: str
    user: str


async def _checked(request: Request, site: CurrentSite, body: Credentials) -> User:
    address = context.client_address(request)
    return await PASSWORDS.run(login.check_password, site, body.name, body.password, address)


@router.post("/signup", status_code=201)
async def sign_up(request: Request, response: Response, site: CurrentSite, body: Signup) -> Me:
    """Create a learner's account, and start a browser session."""
    local = context.is_local(request)
    user = await PASSWORDS.run(
        signup.sign_up, site, body.name, body.password, body.join_code, local=local
    )
    await PASSWORDS.run(context.sign_in, request, response, user)
    return Me.of(user)


@router.post("/session")
async def sign_in(request: Request, response: Response, site: CurrentSite, body: Credentials) -> Me:
    user = await _checked(request, site, body)
    await PASSWORDS.run(context.sign_in, request, response, user)
    return Me.of(user)


@router.delete("/session", status_code=204)
def sign_out(request: Request, response: Response) -> None:
    context.sign_out(request, response)


@router.post("/login")
async def log_in(request: Request, site: CurrentSite, body: TokenLogin) -> NewToken:
    """Trade a password for an API token."""
    user = await _checked(request, site, body)
    token = await PASSWORDS.run(tokens.create_token, site, user, body.label)
    return NewToken(token=token, user=user.name)


@router.delete("/login", status_code=204)
def log_out(site: CurrentSite, user: SignedIn, bearer: context.Bearer) -> None:
    """Revoke the token that this request carries."""
    if bearer is not None:
        login.give_up(site, CredentialKind.TOKEN, bearer.credentials)


@router.get("/me")
async def me(user: SignedIn) -> Me:
    return Me.of(user)


@router.get("/tokens")
def list_tokens(site: CurrentSite, user: SignedIn) -> list[tokens.TokenView]:
    return tokens.list_tokens(site, user)


@router.post("/tokens", status_code=201)
def create_token(site: CurrentSite, user: SignedIn, body: TokenRequest) -> NewToken:
    return NewToken(token=tokens.create_token(site, user, body.label), user=user.name)


@router.delete("/tokens/{token_id}", status_code=204)
def revoke_token(site: CurrentSite, user: SignedIn, token_id: Id) -> None:
    tokens.revoke_token(site, user, token_id)
