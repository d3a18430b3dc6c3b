"""What the course pages share: the reader's seat, and reading what was typed."""

from collections.abc import Sequence
from datetime import datetime
from math import ceil, isfinite
from typing import Annotated, Any

from fastapi import Depends

from heldout.errors import InvalidError
from heldout.services import access
from heldout.services.leaderboards import PAGE_SIZE
from heldout.wall_time import on_the_wall
from heldout.web.context import CurrentSite, Id, SignedIn


def _seat(site: CurrentSite, user: SignedIn, course_id: Id) -> access.Seat:
    with site.database.read() as session:
        return access.find_seat(session, user, course_id)


def _staff_seat(site: CurrentSite, user: SignedIn, course_id: Id) -> access.Seat:
    with site.database.read() as session:
        return access.find_staff_seat(session, user, course_id)


def _instructors_seat(site: CurrentSite, user: SignedIn, course_id: Id) -> access.Seat:
    with site.database.read() as session:
        return access.find_instructors_seat(session, user, course_id)


AnySeat = Annotated[access.Seat, Depends(_seat)]
StaffSeat = Annotated[access.Seat, Depends(_staff_seat)]
InstructorsSeat = Annotated[access.Seat, Depends(_instructors_seat)]


def read_number(typed: str) -> float | None:
    """None for an empty field."""
    if not typed.strip():
        return None
    try:
        if isfinite(number := float(typed)):
            return number
    except ValueError:
        pass
    raise InvalidError("Give a number, such as 10 or 7.5.")


def read_count(typed: str) -> int | None:
    number = read_number(typed)
    if number is not None and not number.is_integer():
        raise InvalidError("Give a whole number.")
    return None if number is None else int(number)


def paged(items: Sequence[object], page: int) -> dict[str, Any]:
    """For a template: this page's items, and all of them to find one's own in."""
    shown = items[(page - 1) * PAGE_SIZE : page * PAGE_SIZE]
    return {
        "shown": shown,
        "everyone": items,
        "page": page,
        "pages": max(1, ceil(len(items) / PAGE_SIZE)),
    }


def as_typed(moment: datetime, zone: str) -> str:
    """The value of a date-and-time field."""
    return on_the_wall(moment, zone).isoformat(timespec="minutes")
