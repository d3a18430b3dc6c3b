"""A user's API tokens."""

from datetime import datetime

from pydantic import BaseModel
from sqlalchemy import ColumnElement
from sqlmodel import col, delete, func, select

from heldout.errors import ConflictError, NotFoundError
from heldout.records import accounts
from heldout.records.tables import Credential, CredentialKind, User
from heldout.services.site import Site

MAX_TOKENS = 100


class TokenView(BaseModel):
    id: int
    label: str
    created_at: datetime


def _tokens_of(user: User) -> ColumnElement[bool]:
    return (col(Credential.user_id) == user.id) & (col(Credential.kind) == CredentialKind.TOKEN)


def list_tokens(site: Site, user: User) -> list[TokenView]:
    with site.database.read() as session:
        tokens = session.exec(
            select(Credential).where(_tokens_of(user)).order_by(col(Credential.id))
        )
        return [TokenView.model_validate(token, from_attributes=True) for token in tokens]


def create_token(site: Site, user: User, label: str) -> str:
    with site.database.write() as session:
        if session.exec(select(func.count()).where(_tokens_of(user))).one() >= MAX_TOKENS:
            raise ConflictError(f"You have {MAX_TOKENS} tokens. Revoke one on your profile page.")
        return accounts.issue(session, CredentialKind.TOKEN, user.id, label)


def revoke_token(site: Site, user: User, token_id: int) -> None:
    with site.database.write() as session:
        chosen = delete(Credential).where(_tokens_of(user), col(Credential.id) == token_id)
        if not session.exec(chosen).rowcount:
            raise NotFoundError("You have no such token.")
