"""The boards: points overall, and best scores by challenge."""

from collections.abc import Callable
from dataclasses import replace
from datetime import datetime
from math import ceil
from typing import Any, Generic, TypeVar

from pydantic import BaseModel
from sqlmodel import Session

from heldout.records import ranks
from heldout.records.members import board_names
from heldout.records.ranks import Place
from heldout.records.schedules import schedule_of
from heldout.records.tables import OVERALL_BOARD
from heldout.services import access
from heldout.services.access import Viewer
from heldout.services.site import Site

PAGE_SIZE = 50


class Entry(BaseModel):
    rank: int
    user: str
    is_me: bool
    since: datetime | None
    points: int


class PointsEntry(Entry):
    solved: int


class ScoreEntry(Entry):
    score: float
    attempts: int
    passed: bool
    at_par: bool  # ranks as par, however far above it


AnyEntry = TypeVar("AnyEntry", bound=Entry)


class Board(BaseModel, Generic[AnyEntry]):
    entries: list[AnyEntry]
    me: AnyEntry | None  # on whichever page
    total: int
    page: int
    pages: int


def overall_board(site: Site, viewer: Viewer, page: int | None = 1) -> Board[PointsEntry]:
    """With `page` None, every entry."""

    def entry(place: Place) -> PointsEntry:
        return PointsEntry(**_common(place, viewer), solved=place.standing.attempts)

    with site.database.read() as session:
        return _board(session, OVERALL_BOARD, viewer, page, entry, Board[PointsEntry])


def challenge_board(
    site: Site, viewer: Viewer, slug: str, page: int | None = 1
) -> Board[ScoreEntry]:
    with site.database.read() as session:
        listing = access.find_challenge(site, session, viewer, slug)
        metric, par = listing.live.metric, listing.live.config.par
        schedule = schedule_of(session, listing.record)
        names = board_names(session, schedule.course) if schedule else None

        def entry(place: Place) -> ScoreEntry:
            standing = place.standing
            if names is not None:
                place = replace(place, name=names.get(standing.user_id, ""))
            assert standing.score is not None
            return ScoreEntry(
                **_common(place, viewer),
                score=metric.shown(standing.score),
                attempts=standing.attempts,
                passed=standing.solved_at is not None,
                at_par=par is not None and metric.meets(standing.score, par),
            )

        return _board(session, listing.id, viewer, page, entry, Board[ScoreEntry])


def board_id(site: Site, viewer: Viewer, slug: str) -> int:
    with site.database.read() as session:
        return access.find_challenge(site, session, viewer, slug).id


def _common(place: Place, viewer: Viewer) -> dict[str, Any]:
    return {
        "rank": place.rank,
        "user": place.name,
        "is_me": viewer is not None and viewer.id == place.standing.user_id,
        "since": place.standing.since,
        "points": place.standing.points,
    }


def _board(
    session: Session,
    board: int,
    viewer: Viewer,
    page: int | None,
    entry: Callable[[Place], AnyEntry],
    model: type[Board[AnyEntry]],
) -> Board[AnyEntry]:
    offset, limit = (0, None) if page is None else ((page - 1) * PAGE_SIZE, PAGE_SIZE)
    total = ranks.board_size(session, board)
    mine = ranks.place_of(session, board, viewer) if viewer else None
    return model(
        entries=[entry(place) for place in ranks.places(session, board, offset, limit)],
        me=entry(mine) if mine else None,
        total=total,
        page=page or 1,
        pages=max(1, ceil(total / (limit or total or 1))),
    )
