"""A file's rows before anything is known about them."""

import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass, field

from heldout.tables.remarks import Remark

Record = list[str]

# The header lies within this many rows of the top.
HEAD_ROWS = 100


@dataclass(frozen=True)
class Records:
    rows: Iterator[Record]  # from row 1, blank rows included
    count: int  # at most
    delimiter: str | None  # None for a workbook
    notes: list[Remark] = field(default_factory=list)


def tidy(text: str) -> str:
    """Without the differences that nobody can see."""
    text = text.replace("\0", "").replace("\ufeff", "").replace("\u200b", "")
    return unicodedata.normalize("NFC", text)
