"""Reads a board, at a cost that does not grow with the number of users on it."""

from dataclasses import dataclass

from sqlmodel import Session, col, func, select

from heldout.records.boards import band
from heldout.records.tables import Standing, Tally, User


@dataclass(frozen=True)
class Place:
    rank: int
    name: str
    standing: Standing


def board_size(session: Session, board: int) -> int:
    return session.exec(select(func.sum(Tally.users)).where(Tally.board == board)).one() or 0


def rank_at(session: Session, board: int, position: float) -> int:
    """One more than the number of users who are strictly better, so equals share a rank."""
    edge = band(position)
    in_better_bands = select(func.coalesce(func.sum(Tally.users), 0)).where(
        Tally.board == board, Tally.band < edge
    )
    better_in_band = select(func.count()).where(
        Standing.board == board, col(Standing.position) >= edge, col(Standing.position) < position
    )
    ahead = in_better_bands.scalar_subquery() + better_in_band.scalar_subquery()
    return int(session.exec(select(ahead)).one()) + 1


def place_of(session: Session, board: int, user: User) -> Place | None:
    standing = session.get(Standing, (board, user.id))
    if standing is None or standing.position is None:
        return None
    return Place(rank_at(session, board, standing.position), user.name, standing)


def places(session: Session, board: int, offset: int, limit: int | None) -> list[Place]:
    """Best first; among equals, earliest first."""
    order = (col(Standing.position), col(Standing.since), col(Standing.user_id))
    # Skipping happens in the index alone; only the page's own rows are joined.
    page = (
        select(Standing.user_id)
        .where(Standing.board == board, col(Standing.position).is_not(None))
        .order_by(*order)
        .offset(offset)
        .limit(limit)
        .subquery()
    )
    rows = session.exec(
        select(Standing, User.name)
        .select_from(page)
        .join(Standing, (col(Standing.user_id) == page.c.user_id) & (Standing.board == board))
        .join(User, col(User.id) == page.c.user_id)
    ).all()
    ordered = sorted(rows, key=lambda row: (row[0].position, row[0].since, row[0].user_id))
    found: list[Place] = []
    for number, (standing, name) in enumerate(ordered, start=offset + 1):
        if found:
            rank = found[-1].rank if found[-1].standing.position == standing.position else number
        else:
            assert standing.position is not None
            rank = rank_at(session, board, standing.position) if offset else 1
        found.append(Place(rank, name, standing))
    return found
