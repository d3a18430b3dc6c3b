"""Rewrites dates, in any order, as ISO text, which sorts by time."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from datetime import UTC, date, datetime, time
from functools import lru_cache

from heldout.tables.options import ReadOptions
from heldout.tables.remarks import quoted

_CELL = re.compile(
    r"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? )?(?P<day>[\w./, -]{6,30}?)"
    r"(?:(?:t|,? +)(?P<hour>\d\d?)(?P<rest>:\d\d(?::\d\d(?:[.,]\d+)?)?) ?(?P<half>[ap]m)?"
    r" ?(?P<zone>z|utc|gmt|[-+]\d\d:?(?:\d\d)?)?)?"
)
_MONTHS = "january february march april may june july august september october november december"
_MONTH_NUMBERS = {
    spelling: number
    for number, month in enumerate(_MONTHS.split(), 1)
    for spelling in (month, month[:3], month[:4])
}
# Two-digit years run from 1950 to 2049.
_PIVOT = 50

# By the shape of a date (Y a long year, M a month's name, n a short number), what its parts are.
# Where there are two orders, the first is day-first and the second month-first.
_ORDERS = {
    "Ynn": ("ymd",),
    "Yn": ("ym",),
    "nY": ("my",),
    "YMn": ("ymd",),
    "YM": ("ym",),
    "MY": ("my",),
    "nMY": ("dmy",),
    "nMn": ("dmy",),
    "MnY": ("mdy",),
    "Mnn": ("mdy",),
    "nnY": ("dmy", "mdy"),
    "nnn": ("dmy", "mdy"),
}


@dataclass(frozen=True, slots=True)
class Readings:
    """A cell's moment under each order. At least one is there."""

    day_first: datetime | None
    month_first: datetime | None
    short_year: bool = False


def read_date(cell: str) -> Readings | None:
    found = _CELL.fullmatch(cell.lower()) if len(cell) < 60 else None
    if not found or not (days := _read_day(found["day"])):
        return None
    hour = int(found["hour"] or 0)
    if found["half"]:
        hour = hour % 12 + 12 * (found["half"] == "pm")
    zone = re.sub("z|utc|gmt", "Z", found["zone"] or "")
    try:
        clock = time.fromisoformat(f"{hour:02}{found['rest'] or ''}{zone}")
    except ValueError:
        return None
    day_first, month_first, short_year = days
    return Readings(
        datetime.combine(day_first, clock) if day_first else None,
        datetime.combine(month_first, clock) if month_first else None,
        short_year,
    )


@lru_cache(maxsize=2**15)
def _read_day(text: str) -> tuple[date | None, date | None, bool] | None:
    parts = re.split(r"[-./, 年月]+", re.sub(r"(?<=\d)(st|nd|rd|th)\b|[.日]$", "", text))
    shape = "".join(map(_shape_of, parts))
    # 1.2.10 is a version, and 2019.5 a number.
    if shape not in _ORDERS or re.fullmatch(r"\d+[., ]\d+|\d\.\d+\.\d\d?|\d+\.\d\.\d\d?", text):
        return None
    if "Y" not in shape and len(parts[-1]) < 2:
        return None
    numbers = [_MONTH_NUMBERS.get(part) or int(part) for part in parts]
    days = [_day(dict(zip(order, numbers, strict=True))) for order in _ORDERS[shape]]
    return (days[0], days[-1], "Y" not in shape) if any(days) else None


def _shape_of(part: str) -> str:
    if part.isdecimal():
        return "n" if len(part) <= 2 else "Y" if len(part) == 4 and 1500 < int(part) < 2500 else "?"
    return "M" if part in _MONTH_NUMBERS else "?"


def _day(parts: dict[str, int]) -> date | None:
    year = parts["y"]
    if year < 100:
        year += 1900 if year >= _PIVOT else 2000
    try:
        return date(year, parts["m"], parts.get("d", 1))
    except ValueError:
        return None


def settle_dates(
    readings: dict[str, Readings],
    options: ReadOptions,
    refusal: Callable[[str, str, str | None], Exception],
) -> tuple[dict[str, str], str]:
    """Each cell as ISO text, and what was assumed. `refusal` takes a cell, a cause, a setting."""
    day_only = next((cell for cell, both in readings.items() if not both.month_first), None)
    month_only = next((cell for cell, both in readings.items() if not both.day_first), None)
    open_ = next((c for c, both in readings.items() if both.day_first != both.month_first), None)
    order = options.dates or ("day-first" if day_only else "month-first")
    advice = "Write dates as 2024-01-31."
    if wrong := month_only if order == "day-first" else day_only:
        reason = f", unlike {quoted(day_only)}" if day_only and not options.dates else ""
        raise refusal(wrong, f"{quoted(wrong)} is not {order}{reason}. {advice}", None)
    if open_ and not (options.dates or day_only or month_only):
        text = f"{quoted(open_)} could be day-first or month-first, and no other cell tells which."
        raise refusal(open_, f"{text} {advice}", "dates")

    moments = {
        cell: moment
        for cell, both in readings.items()
        if (moment := both.day_first if order == "day-first" else both.month_first)
    }
    notes: list[str] = [order] if open_ else []
    short = {moments[cell].year: cell for cell, both in readings.items() if both.short_year}
    if short and max(short) - min(short) > 80:
        cell = short[max(short)]
        raise refusal(cell, f"The century of {quoted(cell)} is unclear. {advice}", None)
    if short:
        notes.append(f"years {min(short)} to {max(short)}")
    if any(moment.tzinfo for moment in moments.values()):
        if bare := next((cell for cell, moment in moments.items() if not moment.tzinfo), None):
            raise refusal(bare, f"{quoted(bare)} has no time zone, unlike others. Add it.", None)
        moments = {c: moment.astimezone(UTC).replace(tzinfo=None) for c, moment in moments.items()}
        notes.append("in UTC")
    timed = any(moment.time() != time() for moment in moments.values())
    spelled = {cell: str(moment if timed else moment.date()) for cell, moment in moments.items()}
    return spelled, ", ".join(notes)
