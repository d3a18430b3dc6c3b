"""The HTTP status of each kind of failure."""

from heldout import errors

STATUSES = {
    errors.NotSignedInError: 401,
    errors.ForbiddenError: 403,
    errors.NotFoundError: 404,
    errors.ConflictError: 409,
    errors.TooLargeError: 413,
    errors.InvalidError: 422,
    errors.TryLaterError: 429,
    errors.UnavailableError: 503,
}


def status_of(error: errors.HeldoutError) -> int:
    return next((status for kind, status in STATUSES.items() if isinstance(error, kind)), 400)
