"""What a caller may say about a table, and how large one may be."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

MAX_ROWS = 2_000_000
MAX_COLUMNS = 2_000
MAX_CELLS = 50_000_000
MAX_MEGABYTES = 1_000
MAX_UNPACKED_MEGABYTES = 2_000  # of a workbook, which is a zip

# Told the share of a step that is done, from 0 to 1.
Progress = Callable[[float], None]


def no_progress(done: float) -> None:
    """For callers that show none."""


@dataclass(frozen=True)
class ReadOptions:
    """Each setting answers one ambiguity. Left unset, the file must settle it."""

    likely_names: tuple[str, ...] = ()  # a row that holds one of these is the header
    header_row: int | None = None  # counting from 1
    sheet: str | None = None
    encoding: str | None = None
    decimal: Literal["point", "comma"] | None = None
    dates: Literal["day-first", "month-first"] | None = None
    text_columns: tuple[str, ...] = ()  # kept exactly as written
    number_columns: tuple[str, ...] = ()
    short_rows: bool = True  # among numbers, a row that stops early may have slid to the left


DEFAULTS = ReadOptions()
