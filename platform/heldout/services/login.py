"""Proving who one is: passwords, sessions and password links."""

from datetime import timedelta

from sqlmodel import col, delete, select

from heldout import clock
from heldout.errors import NotFoundError, NotSignedInError, TryLaterError
from heldout.records import accounts
from heldout.records.database import hold
from heldout.records.tables import Credential, CredentialKind, LoginAttempt, User
from heldout.services.passwords import hash_password, password_matches
from heldout.services.site import Site

THROTTLE_WINDOW = timedelta(minutes=5)
# Failures count by name, never by address alone: a whole class may share one.
FAILURES_FROM_ONE_ADDRESS = 8
FAILURES_FROM_ANYWHERE = 40


def check_password(site: Site, name: str, password: str, address: str) -> User:
    key = accounts.secret_digest(accounts.name_key(name))  # people type passwords here too
    _count_attempt(site, key, address)
    with site.database.read() as session:
        user = accounts.find_user(session, name)
    matches = password_matches(password, user.password_hash if user else None)
    if user is None or not matches:
        raise NotSignedInError("The name or the password is wrong.")
    with site.database.write() as session:
        own = (col(LoginAttempt.name_key) == key) & (col(LoginAttempt.address) == address)
        session.exec(delete(LoginAttempt).where(own))
    return user


def _count_attempt(site: Site, key: str, address: str) -> None:
    """Counted before the password is checked, so that parallel guesses gain nothing."""
    now = clock.now()
    with site.database.write() as session:
        hold(session, "logins")
        session.exec(delete(LoginAttempt).where(col(LoginAttempt.made_at) < now - THROTTLE_WINDOW))
        everywhere = session.exec(select(LoginAttempt).where(LoginAttempt.name_key == key)).all()
        here = [attempt for attempt in everywhere if attempt.address == address]
        for attempts, most in (
            (here, FAILURES_FROM_ONE_ADDRESS),
            (everywhere, FAILURES_FROM_ANYWHERE),
        ):
            if len(attempts) >= most:
                wait = min(attempt.made_at for attempt in attempts) + THROTTLE_WINDOW - now
                raise TryLaterError(
                    f"Too many wrong passwords. Try again in {wait.seconds // 60 + 1} min.",
                    wait.total_seconds(),
                )
        session.add(LoginAttempt(name_key=key, address=address))


def start_session(site: Site, user: User) -> str:
    with site.database.write() as session:
        expired = (col(Credential.user_id) == user.id) & (col(Credential.expires_at) < clock.now())
        session.exec(delete(Credential).where(expired))
        return accounts.issue(session, CredentialKind.SESSION, user.id)


def give_up(site: Site, kind: CredentialKind, secret: str) -> None:
    with site.database.write() as session:
        accounts.use_up(session, kind, secret)


def identify(site: Site, kind: CredentialKind, secret: str) -> User | None:
    with site.database.read() as session:
        return accounts.holder(session, kind, secret)


def change_password(site: Site, user: User, current: str, new: str, address: str) -> None:
    """Ends every session, this one too."""
    if user.password_hash is not None:
        check_password(site, user.name, current, address)
    password_hash = hash_password(new)
    with site.database.write() as session:
        session.get_one(User, user.id).password_hash = password_hash
        accounts.revoke_all(session, user.id, CredentialKind.SESSION, CredentialKind.PASSWORD_LINK)


def password_link_owner(site: Site, secret: str) -> User:
    user = identify(site, CredentialKind.PASSWORD_LINK, secret)
    if user is None:
        raise _link_spent()
    return user


def use_password_link(site: Site, secret: str, password: str) -> User:
    """Claims a new account, or takes back an old one from whoever else may hold it."""
    user_id = password_link_owner(site, secret).id
    password_hash = hash_password(password)
    with site.database.write() as session:
        if not accounts.use_up(session, CredentialKind.PASSWORD_LINK, secret):
            raise _link_spent()
        user = session.get_one(User, user_id)
        accounts.revoke_all(session, user_id, CredentialKind.SESSION, CredentialKind.PASSWORD_LINK)
        if user.password_hash is not None:
            accounts.revoke_all(session, user_id, CredentialKind.TOKEN)
        user.password_hash = password_hash
        return user


def _link_spent() -> NotFoundError:
    return NotFoundError("This link has been used or has expired. Ask your instructor for another.")
