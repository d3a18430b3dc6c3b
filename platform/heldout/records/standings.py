"""Keeps each user's best score and points equal to what their submissions say."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import asdict, dataclass, fields, replace
from datetime import datetime
from decimal import ROUND_FLOOR, Context
from typing import Any, Protocol

from sqlalchemy import bindparam
from sqlalchemy.dialects import postgresql, sqlite
from sqlmodel import Session, col, delete, func, insert, select

from heldout.grading.results import Verdict
from heldout.records.database import announce, hold
from heldout.records.library import Edition, Listing
from heldout.records.members import ranked_users
from heldout.records.news import board_topic
from heldout.records.tables import (
    OVERALL_BOARD,
    ChallengeRecord,
    Review,
    Standing,
    Submission,
    Tally,
)

RANKED_VERDICTS = (Verdict.PASSED, Verdict.BELOW_TARGET)
_BANDS = Context(prec=3, rounding=ROUND_FLOOR)


class Attempt(Protocol):
    """The columns of a submission that a standing depends on."""

    id: int
    user_id: int
    counts: bool
    verdict: str | None
    review: str | None
    score: float | None
    received_at: datetime


ATTEMPT_COLUMNS = [getattr(Submission, name) for name in Attempt.__annotations__]


@dataclass(frozen=True, slots=True)
class Summary:
    """A Standing's values, light enough to recount a million submissions with."""

    position: float | None = None
    since: datetime | None = None
    score: float | None = None
    attempts: int = 0
    points: int = 0
    solved_at: datetime | None = None
    solved_by: int | None = None


_SUMMARY_COLUMNS = [getattr(Standing, field.name) for field in fields(Summary)]


def reviewed(verdict: str | None, review: str | None) -> str | None:
    """The verdict that counts. An instructor's decision outlasts a rejudge."""
    if review == Review.CLEARED and verdict == Verdict.HELD:
        return Verdict.PASSED
    if review == Review.REJECTED and verdict in RANKED_VERDICTS:
        return Verdict.HELD
    return verdict


def band(position: float) -> float:
    return float(_BANDS.create_decimal(repr(position))) + 0.0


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
    return replace(summary, **changes)


def summarise(attempts: Iterable[Attempt], edition: Edition) -> dict[int, Summary]:
    """By user id."""
    summaries: dict[int, Summary] = {}
    for attempt in attempts:
        so_far = summaries.get(attempt.user_id) or Summary()
        summaries[attempt.user_id] = with_attempt(so_far, attempt, edition)
    return summaries


def stored(session: Session, board: int, user_id: int | None = None) -> dict[int, Summary]:
    """By user id: everyone's, or one user's."""
    query = select(Standing.user_id, *_SUMMARY_COLUMNS).where(Standing.board == board)
    if user_id is not None:
        query = query.where(Standing.user_id == user_id)
    return {row[0]: Summary(*row[1:]) for row in session.connection().execute(query)}


def count_in(session: Session, listing: Listing, submission: Submission) -> None:
    """Add one newly graded submission."""
    user_id = submission.user_id
    old = stored(session, listing.id, user_id)
    new = {user_id: with_attempt(old.get(user_id, Summary()), submission, listing.live)}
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
            user: each if user in ranked else replace(each, position=None)
            for user, each in new.items()
        }
    _store(session, listing.id, old, new)
    if not listing.record.private and _earnings(old) != _earnings(new):
        recount_points(session, user_id)


def _earnings(summaries: dict[int, Summary]) -> dict[int, tuple[int, datetime | None]]:
    return {user: (each.points, each.solved_at) for user, each in summaries.items() if each.points}


def recount_points(session: Session, user_id: int | None = None) -> None:
    """Derive the overall board, or one user's place on it, from the challenges' boards."""
    hold(session, "overall board")
    query = (
        select(
            Standing.user_id, func.sum(Standing.points), func.max(Standing.solved_at), func.count()
        )
        .join(ChallengeRecord, col(ChallengeRecord.id) == Standing.board)
        .where(Standing.points > 0, ~col(ChallengeRecord.private))
        .group_by(col(Standing.user_id))
    )
    if user_id is not None:
        query = query.where(Standing.user_id == user_id)
    # On this board `attempts` counts solved challenges.
    new = {
        user: Summary(position=-float(points), since=since, points=points, attempts=solved)
        for user, points, since, solved in session.exec(query)
    }
    _store(session, OVERALL_BOARD, stored(session, OVERALL_BOARD, user_id), new)


def _store(session: Session, board: int, old: dict[int, Summary], new: dict[int, Summary]) -> None:
    leaving = {user: summary for user, summary in old.items() if new.get(user) != summary}
    arriving = {user: summary for user, summary in new.items() if old.get(user) != summary}
    connection = session.connection()
    if leaving:
        row = (col(Standing.board) == board) & (col(Standing.user_id) == bindparam("user"))
        connection.execute(delete(Standing).where(row), [{"user": user} for user in leaving])
    if arriving:
        rows = [{"board": board, "user_id": user} | asdict(each) for user, each in arriving.items()]
        connection.execute(insert(Standing), rows)
    if leaving or arriving:
        moves = _bands(arriving.values())
        moves.subtract(_bands(leaving.values()))
        _move_tallies(session, board, moves)
        announce(session, board_topic(board))


def _bands(summaries: Iterable[Summary]) -> Counter[float]:
    return Counter(band(each.position) for each in summaries if each.position is not None)


def _move_tallies(session: Session, board: int, moves: Counter[float]) -> None:
    rows = [{"board": board, "band": band, "users": move} for band, move in moves.items() if move]
    if rows:
        on_sqlite = session.get_bind().dialect.name == "sqlite"
        add = sqlite.insert(Tally) if on_sqlite else postgresql.insert(Tally)
        upsert = add.on_conflict_do_update(
            index_elements=["board", "band"], set_={"users": Tally.users + add.excluded.users}
        )
        session.connection().execute(upsert, rows)
