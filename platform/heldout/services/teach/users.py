"""The site's accounts, as instructors manage them."""

from dataclasses import dataclass
from datetime import datetime

from sqlalchemy import ColumnElement
from sqlmodel import Session, col, func, select

from heldout.errors import ConflictError, NotFoundError
from heldout.records import accounts
from heldout.records.database import hold
from heldout.records.tables import Credential, CredentialKind, Role, User
from heldout.services import access, operator
from heldout.services.site import Site
from heldout.services.teach.paging import PAGE_SIZE, Page, rows_before


@dataclass(frozen=True)
class Account:
    id: int
    name: str
    is_instructor: bool
    has_password: bool
    created_at: datetime
    tokens: int


def list_accounts(
    site: Site, user: User, page: int, search: str, role: Role | None
) -> Page[Account]:
    access.require_instructor(user)
    chosen: list[ColumnElement[bool]] = [col(User.role) == role] if role else []
    if key := accounts.name_key(search):
        chosen.append(col(User.name_key).contains(key, autoescape=True))
    with site.database.read() as session:
        total = session.exec(select(func.count()).select_from(User).where(*chosen)).one()
        by_name = select(User).where(*chosen).order_by(col(User.name_key))
        found = session.exec(by_name.offset(rows_before(page)).limit(PAGE_SIZE))
        return Page(_described(session, list(found)), total, page)


def view_account(site: Site, user: User, account_id: int) -> Account:
    with site.database.read() as session:
        return _described(session, [_find(session, user, account_id)])[0]


def add_account(site: Site, user: User, name: str, role: Role) -> tuple[int, str]:
    """Its id, and the secret of the link that sets its password."""
    access.require_instructor(user)
    with site.database.write() as session:
        added = accounts.create_user(session, name, role)
        return added.id, accounts.issue(session, CredentialKind.PASSWORD_LINK, added.id)


def set_role(site: Site, user: User, account_id: int, role: Role) -> None:
    with site.database.write() as session:
        hold(session, "names")  # or two instructors could demote each other at once
        account = _find(session, user, account_id)
        account.role = role
        session.flush()
        if not accounts.has_instructor(session):
            raise ConflictError(f"{account.name} is the only instructor. Appoint another first.")


def issue_password_link(site: Site, user: User, account_id: int) -> str:
    return operator.issue_password_link(site.database, view_account(site, user, account_id).name)


def sign_out_everywhere(site: Site, user: User, account_id: int) -> None:
    with site.database.write() as session:
        account = _find(session, user, account_id)
        accounts.revoke_all(session, account.id, CredentialKind.TOKEN, CredentialKind.SESSION)


def join_code(site: Site, user: User, *, renew: bool = False) -> str:
    access.require_instructor(user)
    with site.database.write() as session:
        return accounts.site_join_code(session, renew=renew)


def _find(session: Session, user: User, account_id: int) -> User:
    access.require_instructor(user)
    account = session.get(User, account_id)
    if account is None:
        raise NotFoundError("There is no such user.")
    return account


def _described(session: Session, users: list[User]) -> list[Account]:
    counted = (
        select(Credential.user_id, func.count())
        .where(col(Credential.user_id).in_([each.id for each in users]))
        .where(Credential.kind == CredentialKind.TOKEN)
        .group_by(col(Credential.user_id))
    )
    tokens = dict(session.exec(counted).all())
    return [
        Account(
            each.id,
            each.name,
            each.is_instructor,
            each.password_hash is not None,
            each.created_at,
            tokens.get(each.id, 0),
        )
        for each in users
    ]
