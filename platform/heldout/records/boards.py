"""Stores a board's standings, and keeps its tallies in step with them."""

from collections import Counter
from collections.abc import Iterable
from datetime import datetime
from decimal import ROUND_FLOOR, Context
from typing import NamedTuple

from sqlalchemy import bindparam
from sqlalchemy.dialects import postgresql, sqlite
from sqlmodel import Session, col, delete, insert, select

from heldout.records.database import announce
from heldout.records.news import board_topic
from heldout.records.tables import Standing, Tally

_BANDS = Context(prec=3, rounding=ROUND_FLOOR)


class Summary(NamedTuple):
    """A Standing's values, light enough to recount a million submissions with."""

    position: float | None = None
    since: datetime | None = None
    score: float | None = None
    attempts: int = 0
    points: int = 0
    solved_at: datetime | None = None
    solved_by: int | None = None


_ON_BOARD = col(Standing.board) == bindparam("board")
_OF_USER = col(Standing.user_id) == bindparam("user")
_ALL = select(Standing.user_id, *(getattr(Standing, name) for name in Summary._fields)).where(
    _ON_BOARD
)
_ONE = _ALL.where(_OF_USER)
_REMOVE = delete(Standing).where(_ON_BOARD, _OF_USER)
_ADD = insert(Standing)
_MOVE_TALLY = {
    dialect: add.on_conflict_do_update(
        index_elements=["board", "band"], set_={"users": Tally.users + add.excluded.users}
    )
    for dialect, add in (("sqlite", sqlite.insert(Tally)), ("postgresql", postgresql.insert(Tally)))
}


def band(position: float) -> float:
    return float(_BANDS.create_decimal(repr(position))) + 0.0


def stored(session: Session, board: int, user_id: int | None = None) -> dict[int, Summary]:
    """By user id: everyone's, or one user's."""
    found = session.connection().execute(
        _ALL if user_id is None else _ONE, {"board": board, "user": user_id}
    )
    return {row[0]: Summary(*row[1:]) for row in found}


def store(session: Session, board: int, old: dict[int, Summary], new: dict[int, Summary]) -> None:
    leaving = {user: summary for user, summary in old.items() if new.get(user) != summary}
    arriving = {user: summary for user, summary in new.items() if old.get(user) != summary}
    connection = session.connection()
    if leaving:
        connection.execute(_REMOVE, [{"board": board, "user": user} for user in leaving])
    if arriving:
        rows = [
            {"board": board, "user_id": user} | each._asdict() for user, each in arriving.items()
        ]
        connection.execute(_ADD, rows)
    moves = _bands(arriving.values())
    moves.subtract(_bands(leaving.values()))
    if rows := [{"board": board, "band": band, "users": by} for band, by in moves.items() if by]:
        connection.execute(_MOVE_TALLY[connection.dialect.name], rows)
    if leaving or arriving:
        announce(session, board_topic(board))


def _bands(summaries: Iterable[Summary]) -> Counter[float]:
    return Counter(band(each.position) for each in summaries if each.position is not None)
