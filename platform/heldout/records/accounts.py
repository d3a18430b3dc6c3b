"""Users, and the secrets that stand for them."""

import hashlib
import secrets
import unicodedata
from datetime import timedelta

from sqlalchemy import bindparam
from sqlmodel import Session, and_, col, delete, or_, select

from heldout import clock
from heldout.errors import ConflictError, InvalidError
from heldout.records.database import hold
from heldout.records.tables import Credential, CredentialKind, Role, SiteValue, User

MAX_NAME_LENGTH = 64
NAME_PUNCTUATION = " .-_'’@+"
# Letters and marks that draw nothing, so that two names would look the same.
INVISIBLE = frozenset("\u034f\u115f\u1160\u17b4\u17b5\u3164\uffa0")

LIFETIMES = {
    CredentialKind.SESSION: timedelta(days=30),
    CredentialKind.PASSWORD_LINK: timedelta(days=30),
    CredentialKind.SETUP_LINK: timedelta(days=7),
}


def name_key(name: str) -> str:
    """Names that differ by case, spaces or Unicode form have one key."""
    folded = unicodedata.normalize("NFKC", unicodedata.normalize("NFKC", name).casefold())
    return "".join(folded.replace("’", "'").split())


def clean_name(name: str) -> str:
    name = " ".join(unicodedata.normalize("NFKC", name).split())
    if not 1 <= len(name) <= MAX_NAME_LENGTH:
        raise InvalidError(f"A name has 1 to {MAX_NAME_LENGTH} characters.")
    if not name[0].isalnum() or not all(map(_belongs_in_a_name, name)):
        raise InvalidError(
            "A name starts with a letter or digit, and holds only those, spaces and . - _ ' @ +"
        )
    return name


def _belongs_in_a_name(character: str) -> bool:
    if character in INVISIBLE or "VARIATION SELECTOR" in unicodedata.name(character, ""):
        return False
    return character in NAME_PUNCTUATION or unicodedata.category(character)[0] in "LNM"


def find_user(session: Session, name: str) -> User | None:
    return session.exec(select(User).where(User.name_key == name_key(name))).first()


def create_user(
    session: Session, name: str, role: Role = Role.LEARNER, password_hash: str | None = None
) -> User:
    name = clean_name(name)
    hold(session, "names")
    if find_user(session, name):
        raise ConflictError(f"The name {name} is taken.")
    user = User(name=name, name_key=name_key(name), role=role, password_hash=password_hash)
    session.add(user)
    session.flush()
    return user


def has_instructor(session: Session) -> bool:
    instructors = select(User.id).where(User.role == Role.INSTRUCTOR)
    return session.exec(instructors.limit(1)).first() is not None


def secret_digest(secret: str) -> str:
    # The secrets are long and random, so a fast hash is enough.
    return hashlib.sha256(secret.encode()).hexdigest()


def issue(session: Session, kind: CredentialKind, user_id: int | None, label: str = "") -> str:
    """A new secret. It cannot be read back later."""
    secret = f"ho_{secrets.token_urlsafe(32)}"
    expires_at = clock.now() + LIFETIMES[kind] if kind in LIFETIMES else None
    digest = secret_digest(secret)
    session.add(
        Credential(digest=digest, kind=kind, user_id=user_id, label=label, expires_at=expires_at)
    )
    return secret


_VALID = and_(
    col(Credential.digest) == bindparam("digest"),
    col(Credential.kind) == bindparam("kind"),
    or_(col(Credential.expires_at).is_(None), col(Credential.expires_at) > bindparam("now")),
)
_HOLDER = select(User).join(Credential).where(_VALID)


def _presented(kind: CredentialKind, secret: str) -> dict[str, object]:
    return {"digest": secret_digest(secret), "kind": kind, "now": clock.now()}


def holder(session: Session, kind: CredentialKind, secret: str) -> User | None:
    return session.exec(_HOLDER, params=_presented(kind, secret)).first()


def is_valid(session: Session, kind: CredentialKind, secret: str) -> bool:
    found = session.exec(select(Credential.id).where(_VALID), params=_presented(kind, secret))
    return found.first() is not None


def use_up(session: Session, kind: CredentialKind, secret: str) -> bool:
    """Delete the secret. Of several callers at once, one hears True."""
    used = session.connection().execute(delete(Credential).where(_VALID), _presented(kind, secret))
    return used.rowcount == 1


def revoke_all(session: Session, user_id: int | None, *kinds: CredentialKind) -> None:
    owned = col(Credential.user_id) == user_id
    session.exec(delete(Credential).where(owned, col(Credential.kind).in_(kinds)))


def new_join_code() -> str:
    """Easy to read from a slide, and with 59 bits too long to guess."""
    letters = "".join(secrets.choice("abcdefghjkmnpqrstuvwxyz23456789") for _ in range(12))
    return f"{letters[:4]}-{letters[4:8]}-{letters[8:]}"


def same_join_code(typed: str, code: str) -> bool:
    typed, code = ("".join(filter(str.isalnum, each.casefold())) for each in (typed, code))
    return secrets.compare_digest(typed.encode(), code.encode())


def site_join_code(session: Session, *, renew: bool = False) -> str:
    """Needs a write transaction: the code is made when it is first asked for."""
    hold(session, "join code")
    stored = session.get(SiteValue, "join_code")
    if stored is None or renew:
        stored = session.merge(SiteValue(name="join_code", value=new_join_code()))
    return stored.value
