"""Matches the name of a column as people type it."""

import difflib
import unicodedata
from collections.abc import Sequence

from heldout.tables.remarks import quoted


def name_key(name: str) -> str:
    """Equal for names that differ only by letter case, spaces or Unicode form."""
    return " ".join(unicodedata.normalize("NFC", name).casefold().split())


def find_name(wanted: str, names: Sequence[str]) -> str | None:
    """The name as the table spells it. With both `x` and `X`, only an exact one matches."""
    if wanted in names:
        return wanted
    alike = [name for name in names if name_key(name) == name_key(wanted)]
    return alike[0] if len(alike) == 1 else None


def no_such_column(wanted: str, names: Sequence[str]) -> str:
    by_key = {name_key(name): name for name in names}
    close = difflib.get_close_matches(name_key(wanted), by_key, 1)
    close = close or [key for key in by_key if name_key(wanted) in key]
    guess = f" Did you mean {quoted(by_key[close[0]])}?" if close else ""
    return f"There is no column {quoted(wanted)}.{guess} The columns are {listed(names)}."


def listed(names: Sequence[str], most: int = 20) -> str:
    more = f" and {len(names) - most:,} more" if len(names) > most else ""
    return ", ".join(map(quoted, names[:most])) + more
