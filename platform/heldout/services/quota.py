"""How much a user may send. Checked in the transaction that stores the work, so it is atomic."""

from datetime import UTC, datetime, time, timedelta

from pydantic import BaseModel
from sqlalchemy import bindparam
from sqlmodel import Session, col, func, or_, select

from heldout import clock
from heldout.errors import ConflictError, InvalidError, TooLargeError, TryLaterError
from heldout.protocol import MAX_CODE_BYTES
from heldout.records.library import Listing
from heldout.records.tables import AWAITED_KINDS, PracticeRun, QueuedJob, Submission, User
from heldout.services import access
from heldout.services.site import Site

EVER = datetime.fromtimestamp(0, UTC)
MINUTE = timedelta(minutes=1)
QUEUE_RETRY_SECONDS = 10
ONE_USERS_SHARE_OF_QUEUE = 0.1

_SUBMISSIONS_SINCE = select(func.count()).where(
    Submission.user_id == bindparam("user"),
    Submission.challenge_id == bindparam("challenge"),
    Submission.received_at >= bindparam("start"),
    Submission.counts == bindparam("counted"),
)
_RUNS_SINCE = select(func.count(), func.min(PracticeRun.received_at)).where(
    PracticeRun.user_id == bindparam("user"), PracticeRun.received_at > bindparam("start")
)
_WAITING = select(
    func.count(), func.count().filter(col(QueuedJob.user_id) == bindparam("user"))
).where(or_(*(QueuedJob.kind == kind for kind in AWAITED_KINDS)))


class Allowance(BaseModel):
    attempts_left: int
    attempts_reset_at: datetime | None  # none when they never come back


def require_acceptable_code(code: str) -> None:
    if (size := len(code.encode())) > MAX_CODE_BYTES:
        raise TooLargeError(f"The code is {size:,} bytes; the limit is 256 KB.")
    if not code.strip():
        raise InvalidError("The code is empty. It must define predict(train_X, train_y, test_X).")


def allowance(site: Site, session: Session, user: User, listing: Listing) -> Allowance:
    """The day's quota, or an assignment's limit where that is tighter."""
    now = clock.now()
    midnight = datetime.combine(now.date(), time(), now.tzinfo)
    used = _submissions_since(session, user, listing, midnight, counted=True)
    left_today = max(0, site.settings.submissions_per_day - used)
    assigned = access.as_assigned(session, user, listing)
    if assigned and (limit := assigned[0].assignment.attempt_limit) is not None:
        left = max(0, limit - _submissions_since(session, user, listing, EVER, counted=True))
        if left <= left_today:
            return Allowance(attempts_left=left, attempts_reset_at=None)
    return Allowance(attempts_left=left_today, attempts_reset_at=midnight + timedelta(days=1))


def require_attempt(site: Site, session: Session, user: User, listing: Listing) -> None:
    left = allowance(site, session, user, listing)
    if left.attempts_left > 0:
        return
    if left.attempts_reset_at is None:
        raise ConflictError(
            "You have used all your attempts at this assignment. Practice runs still work."
        )
    raise TryLaterError(
        f"You have used today's {site.settings.submissions_per_day} attempts at this "
        "challenge. They reset at 00:00 UTC; practice runs still work.",
        (left.attempts_reset_at - clock.now()).total_seconds(),
    )


def require_free_submission_rate(
    site: Site, session: Session, user: User, listing: Listing
) -> None:
    """Code that cannot run costs no attempt, but it is stored, so it cannot come without end."""
    recent = _submissions_since(session, user, listing, clock.now() - MINUTE, counted=False)
    if recent >= site.settings.runs_per_minute:
        raise TryLaterError("Too many submissions that cannot run. Wait a minute.", MINUTE.seconds)


def require_run_rate(site: Site, session: Session, user: User) -> None:
    now = clock.now()
    recent = {"user": user.id, "start": now - MINUTE}
    count, oldest = session.connection().execute(_RUNS_SINCE, recent).one()
    if count >= site.settings.runs_per_minute:
        wait = oldest + MINUTE - now
        raise TryLaterError(
            f"The limit is {site.settings.runs_per_minute} practice runs a minute. "
            f"Try again in {wait.seconds + 1} s.",
            wait.total_seconds(),
        )


def require_queue_room(site: Site, session: Session, user: User) -> None:
    waiting, own = session.connection().execute(_WAITING, {"user": user.id}).one()
    limit = site.settings.queue_limit
    if waiting >= limit:
        cause = "The queue is full"
    elif own >= limit * ONE_USERS_SHARE_OF_QUEUE:
        cause = f"You have {own} waiting already"
    else:
        return
    raise TryLaterError(f"{cause}, so this was not taken. Send it again soon.", QUEUE_RETRY_SECONDS)


def _submissions_since(
    session: Session, user: User, listing: Listing, start: datetime, *, counted: bool
) -> int:
    which = {"user": user.id, "challenge": listing.id, "start": start, "counted": counted}
    return session.connection().execute(_SUBMISSIONS_SINCE, which).scalar_one()
