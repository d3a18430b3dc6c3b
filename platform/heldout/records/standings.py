"""Keeps each user's best score and points equal to what their submissions say."""

from collections.abc import Iterable
from datetime import datetime
from typing import Any, NamedTuple

from sqlalchemy import bindparam
from sqlmodel import Session, col, func, select

from heldout.grading.results import Verdict
from heldout.records.boards import Summary, store, stored
from heldout.records.database import hold
from heldout.records.library import Edition, Listing
from heldout.records.members import ranked_users
from heldout.records.tables import OVERALL_BOARD, ChallengeRecord, Review, Standing, Submission

RANKED_VERDICTS = (Verdict.PASSED, Verdict.BELOW_TARGET)


class Attempt(NamedTuple):
    """The columns of a submission that a standing depends on."""

    id: int
    user_id: int
    counts: bool
    verdict: str | None
    review: str | None
    score: float | None
    received_at: datetime


ATTEMPT_COLUMNS = [getattr(Submission, name) for name in Attempt._fields]

_POINTS = (
    select(Standing.user_id, func.sum(Standing.points), func.max(Standing.solved_at), func.count())
    .join(ChallengeRecord, col(ChallengeRecord.id) == Standing.board)
    .where(Standing.points > 0, ~col(ChallengeRecord.private))
    .group_by(col(Standing.user_id))
)
_POINTS_OF_USER = _POINTS.where(Standing.user_id == bindparam("user"))
_EARNED = select(Standing.solved_by, Standing.points).where(
    Standing.user_id == bindparam("user"), col(Standing.solved_by).is_not(None)
)


def reviewed(verdict: str | None, review: str | None) -> str | None:
    """The verdict that counts. An instructor's decision outlasts a rejudge."""
    if review == Review.CLEARED and verdict == Verdict.HELD:
        return Verdict.PASSED
    if review == Review.REJECTED and verdict in RANKED_VERDICTS:
        return Verdict.HELD
    return verdict


def with_attempt(summary: Summary, attempt: Attempt, edition: Edition) -> Summary:
    """Attempts may be added in any order."""
    changes: dict[str, Any] = {"attempts": summary.attempts + attempt.counts}
    verdict, when = reviewed(attempt.verdict, attempt.review), attempt.received_at
    if verdict in RANKED_VERDICTS and attempt.score is not None:
        position = edition.position(attempt.score)
        best = None if summary.score is None else edition.position(summary.score)
        if best is None or (position, when) < (best, summary.since):
            changes |= {"position": position, "since": when, "score": attempt.score}
    if verdict == Verdict.PASSED and (summary.solved_at is None or when < summary.solved_at):
        changes |= {"points": edition.config.points, "solved_at": when, "solved_by": attempt.id}
    return summary._replace(**changes)


def summarise(attempts: Iterable[Attempt], edition: Edition) -> dict[int, Summary]:
    """By user id."""
    summaries: dict[int, Summary] = {}
    for attempt in attempts:
        so_far = summaries.get(attempt.user_id) or Summary()
        summaries[attempt.user_id] = with_attempt(so_far, attempt, edition)
    return summaries


def points_by_submission(session: Session, user_id: int) -> dict[int | None, int]:
    """Those of a user's submissions that earned a challenge's points."""
    return dict(session.connection().execute(_EARNED, {"user": user_id}).all())


def count_in(session: Session, listing: Listing, attempt: Attempt) -> None:
    """Add one newly graded submission."""
    user_id = attempt.user_id
    old = stored(session, listing.id, user_id)
    new = {user_id: with_attempt(old.get(user_id, Summary()), attempt, listing.live)}
    _store_challenge_board(session, listing, old, new, user_id)


def recount(session: Session, listing: Listing, user_id: int | None = None) -> None:
    """Derive the board, or one user's place on it, afresh from the submissions."""
    query = select(*ATTEMPT_COLUMNS).where(
        Submission.challenge_id == listing.id, col(Submission.verdict).is_not(None)
    )
    if user_id is not None:
        query = query.where(Submission.user_id == user_id)
    new = summarise(session.exec(query), listing.live)
    _store_challenge_board(session, listing, stored(session, listing.id, user_id), new, user_id)


def _store_challenge_board(
    session: Session,
    listing: Listing,
    old: dict[int, Summary],
    new: dict[int, Summary],
    user_id: int | None,
) -> None:
    if listing.record.private:  # staff may try an assignment, but its board is the learners'
        ranked = ranked_users(session, listing.id, user_id)
        new = {
            user: each if user in ranked else each._replace(position=None)
            for user, each in new.items()
        }
    store(session, listing.id, old, new)
    if not listing.record.private and _earnings(old) != _earnings(new):
        recount_points(session, user_id)


def _earnings(summaries: dict[int, Summary]) -> dict[int, tuple[int, datetime | None]]:
    return {user: (each.points, each.solved_at) for user, each in summaries.items() if each.points}


def recount_points(session: Session, user_id: int | None = None) -> None:
    """Derive the overall board, or one user's place on it, from the challenges' boards."""
    hold(session, "overall board")
    query = _POINTS if user_id is None else _POINTS_OF_USER
    # On this board `attempts` counts solved challenges.
    new = {
        user: Summary(position=-float(points), since=since, points=points, attempts=solved)
        for user, points, since, solved in session.connection().execute(query, {"user": user_id})
    }
    store(session, OVERALL_BOARD, stored(session, OVERALL_BOARD, user_id), new)
