"""The ways in which an account comes to be."""

from typing import Literal

from heldout.errors import ForbiddenError, NotFoundError
from heldout.records import accounts, members
from heldout.records.database import hold
from heldout.records.tables import CredentialKind, Role, User
from heldout.services.passwords import hash_password
from heldout.services.site import Site

Policy = Literal["open", "code", "closed"]


def signup_policy(site: Site, *, local: bool) -> Policy:
    """`local`: as far as can be told, nobody but this machine can reach the site."""
    if site.settings.signup != "auto":
        return site.settings.signup
    return "open" if local else "code"


def sign_up(site: Site, name: str, password: str, join_code: str, *, local: bool) -> User:
    """A course's join code serves as well as the site's, and joins that course."""
    policy = signup_policy(site, local=local)
    if policy == "closed":
        raise ForbiddenError("Sign-up is closed. Ask your instructor for an account.")
    password_hash = hash_password(password)
    with site.database.write() as session:
        course = members.course_with_code(session, join_code)
        needs_site_code = policy == "code" and course is None
        if needs_site_code and not accounts.same_join_code(
            join_code, accounts.site_join_code(session)
        ):
            cause = "That join code is wrong." if join_code else "Sign-up needs a join code."
            raise ForbiddenError(f"{cause} Your instructor has it.")
        user = accounts.create_user(session, name, Role.LEARNER, password_hash)
        if course is not None:
            members.enrol(session, course.id, user)
        return user


def issue_setup_link(site: Site) -> str | None:
    """The secret of a link that creates the first instructor, while there is none."""
    with site.database.write() as session:
        if accounts.has_instructor(session):
            return None
        return accounts.issue(session, CredentialKind.SETUP_LINK, None)


def require_setup_link(site: Site, secret: str) -> None:
    with site.database.read() as session:
        valid = accounts.is_valid(session, CredentialKind.SETUP_LINK, secret)
        if not valid or accounts.has_instructor(session):
            raise _setup_link_spent()


def create_first_instructor(site: Site, secret: str, name: str, password: str) -> User:
    require_setup_link(site, secret)
    password_hash = hash_password(password)
    with site.database.write() as session:
        hold(session, "names")
        if accounts.has_instructor(session):
            raise _setup_link_spent()
        accounts.revoke_all(session, None, CredentialKind.SETUP_LINK)
        return accounts.create_user(session, name, Role.INSTRUCTOR, password_hash)


def _setup_link_spent() -> NotFoundError:
    return NotFoundError("This link has been used or has expired.")
