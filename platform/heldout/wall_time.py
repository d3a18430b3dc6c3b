"""Times as a course's wall clock shows them. Everything returned is in UTC."""

from datetime import UTC, datetime, timedelta
from functools import cache
from zoneinfo import ZoneInfo, available_timezones

from heldout.errors import InvalidError

YEARS = range(2000, 2200)


@cache
def zone_names() -> list[str]:
    return sorted(available_timezones() - {"localtime", "Factory"})


def find_zone(typed: str) -> str:
    wanted = typed.strip().replace(" ", "_").casefold()
    for name in zone_names():
        if name.casefold() == wanted:
            return name
    raise InvalidError("Name a time zone such as Europe/Berlin or America/Santiago.")


def read_time(typed: str, zone: str, *, latest: bool) -> datetime:
    """When clocks go back an hour comes twice, and `latest` takes the second."""
    try:
        wall = datetime.fromisoformat(typed.strip())
    except ValueError:
        wall = None
    if wall is None or wall.tzinfo or wall.year not in YEARS or ":" not in typed:
        raise InvalidError("Give a date and a time, such as 2027-03-31 23:59.")
    moment = _readings(wall, zone)[-1 if latest else 0]
    if on_the_wall(moment, zone) != wall:
        raise InvalidError(f"Clocks in {zone} skip {wall:%H:%M} on that day. Choose another time.")
    return moment


def on_the_wall(moment: datetime, zone: str) -> datetime:
    return moment.astimezone(ZoneInfo(zone)).replace(tzinfo=None)


def days_after(moment: datetime, days: int, zone: str) -> datetime:
    """The same time on the wall, so a day may last 23 or 25 hours."""
    if days == 0:
        return moment
    return _readings(on_the_wall(moment, zone) + timedelta(days=days), zone)[-1]


def spell(moment: datetime, zone: str) -> str:
    local = moment.astimezone(ZoneInfo(zone))
    offset = f"{local:%z}"
    where = zone if zone == "UTC" else f"{zone} (UTC{offset[:3]}:{offset[3:5]})"
    return f"{local.day} {local:%b %Y, %H:%M} {where}"


def _readings(wall: datetime, zone: str) -> list[datetime]:
    return sorted(wall.replace(tzinfo=ZoneInfo(zone), fold=fold).astimezone(UTC) for fold in (0, 1))
