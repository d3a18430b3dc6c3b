"""Failures that a user can act on. Commands print them as one line; the web maps them to 4xx."""


class HeldoutError(Exception):
    """Its text names the cause and, where there is one, the remedy."""


class InvalidError(HeldoutError):
    """The input is wrong."""


class TooLargeError(HeldoutError):
    """The input is past a stated limit."""


class NotFoundError(HeldoutError):
    """There is no such thing, or none that this user may know of."""


class NotSignedInError(HeldoutError):
    """The action needs an account, and the credentials are missing or wrong."""


class ForbiddenError(HeldoutError):
    """This user may not do that."""


class ConflictError(HeldoutError):
    """The request is fine, but not in the present state."""


class TryLaterError(HeldoutError):
    """A quota, a rate or the queue is full."""

    def __init__(self, message: str, retry_after_seconds: float) -> None:
        super().__init__(message)
        self.retry_after_seconds = retry_after_seconds


class UnavailableError(HeldoutError):
    """The site cannot work just now: its disk, database or sandbox is at fault."""
