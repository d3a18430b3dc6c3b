"""Hashing and checking passwords."""

import secrets
import unicodedata
from functools import cache

from argon2 import PasswordHasher
from argon2.exceptions import VerificationError

from heldout.errors import InvalidError

MIN_LENGTH, MAX_LENGTH = 8, 1024

# OWASP's Argon2id settings. One lane keeps a class that signs in at once off the other cores.
_HASHER = PasswordHasher(time_cost=2, memory_cost=19 * 1024, parallelism=1)


def hash_password(password: str) -> str:
    if not MIN_LENGTH <= len(password) <= MAX_LENGTH:
        raise InvalidError(f"A password has {MIN_LENGTH} to {MAX_LENGTH:,} characters.")
    return _HASHER.hash(unicodedata.normalize("NFKC", password))


def password_matches(password: str, password_hash: str | None) -> bool:
    """Takes as long for an account that has no password, or does not exist."""
    try:
        return _HASHER.verify(password_hash or _decoy(), unicodedata.normalize("NFKC", password))
    except VerificationError:
        return False


@cache
def _decoy() -> str:
    return _HASHER.hash(secrets.token_hex())
