"""Reads numbers with any decimal mark, thousands mark, sign or unit.

Only `1,234` and `1.234` can be read in two ways. Other cells of the column settle that, then other
columns of the file, then the file's delimiter; if none does, the reader stops and asks.
"""

import re
from collections import Counter
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from heldout.tables.cells import Cells
from heldout.tables.missing import MISSING_FIGURE
from heldout.tables.options import ReadOptions
from heldout.tables.remarks import Remark, TableError, quoted

_OTHER_MARK = {".": ",", ",": "."}
_PLAINER = str.maketrans("−–－＋．，’\u00a0\u202f\u2009", "---+.,'   ")
_CURRENCY = r"(?:[A-Z]{0,2}\$|[€£¥₹₩₽₺₪₫฿]|USD|EUR|GBP|CHF|Rs\.?)"
_CELL = re.compile(
    rf"(?P<before>[-+(]? ?)(?P<currency>{_CURRENCY}?) ?(?P<sign>[-+(]?)"
    r"(?P<digits>[.,]?\d(?:[\d.,' ]*\d)?\.?)(?P<exponent>(?:[eE][-+]?\d+)?)(?P<after>[-)]?)"
    rf" ?(?!(?:st|nd|rd|th)$)(?P<unit>(?:{_CURRENCY}|%|°?[^\W\d_][^\s\d)]{{0,11}}[23]?|°)?)"
    r"(?P<close>\)?)"
)
_TWO_WAYS = re.compile(r"[-+]?[1-9]\d{0,2}[.,]\d{3}")
# No thousands marks, one kind of mark between threes, or India's lakhs and crores.
_WITH_DECIMAL = {
    mark: re.compile(
        rf"(?:\d*|[1-9]\d{{0,2}}([{other}' ])\d{{3}}(?:\1\d{{3}})*"
        rf"|[1-9]\d?(?:[{other}]\d\d)+[{other}]\d{{3}})(?:[{mark}]\d*)?"
    )
    for mark, other in _OTHER_MARK.items()
}


class _Number(NamedTuple):
    value: float  # with the mark of a doubtful number taken as decimal
    unit: str
    proves: str  # the decimal mark, if this spelling allows only one
    doubtful: str  # the mark of a spelling such as 1,234


@dataclass
class Scan:
    """One column of one file, tried as numbers. Positions count its rows from 0."""

    values: NDArray[np.float64]
    filled: int
    unit: str = ""
    odd: list[int] = field(default_factory=list)  # cells that are no number, or in another unit
    proofs: dict[str, int] = field(default_factory=dict)  # by decimal mark, the first to prove it
    doubtful: dict[str, list[int]] = field(default_factory=dict)  # by the mark in the cell


def scan_numbers(cells: list[str]) -> Scan:
    return _scan_plain(cells) or _scan_spelled(cells)


def _scan_plain(cells: list[str]) -> Scan | None:
    """The quick way, for a column with no units or thousands marks."""
    joined = "".join(cells)
    mark = "," if "," in joined else "."
    if "_" in joined or (mark == "," and "." in joined):
        return None
    plain = cells if mark == "." else [cell.replace(",", ".") for cell in cells]
    if not MISSING_FIGURE.isdisjoint(cells):
        plain = ["nan" if cell in MISSING_FIGURE else cell for cell in plain]
    try:
        values = np.fromiter(map(float, plain), np.float64, len(plain))
    except ValueError:
        return None
    scan = Scan(values, int((~np.isnan(values)).sum()))
    for position, cell in enumerate(cells if mark in joined else ()):
        if mark in cell and cell not in MISSING_FIGURE:
            if not _TWO_WAYS.fullmatch(cell):
                scan.proofs, scan.doubtful = {mark: position}, {}
                break
            scan.doubtful.setdefault(mark, []).append(position)
    return scan


def _scan_spelled(cells: list[str]) -> Scan:
    numbers = {cell: _parse(cell) for cell in set(cells) - MISSING_FIGURE}
    units = Counter(number.unit for cell in cells if (number := numbers.get(cell)))
    if all(re.fullmatch(_CURRENCY, unit) for unit in units if unit) and len(units) > 1:
        del units[""]
    unit = units.most_common(1)[0][0] if units else ""
    # A bare 0 among dollars is in dollars, but a bare 300 among 5k is anyone's guess.
    allowed = {unit, ""} if re.fullmatch(_CURRENCY, unit) else {unit}

    scan = Scan(np.full(len(cells), np.nan), 0, unit)
    for position, cell in enumerate(cells):
        if cell not in numbers:
            continue
        scan.filled += 1
        number = numbers[cell]
        if number is None or number.unit not in allowed:
            scan.odd.append(position)
            continue
        scan.values[position] = number.value
        if number.proves:
            scan.proofs.setdefault(number.proves, position)
        elif number.doubtful:
            scan.doubtful.setdefault(number.doubtful, []).append(position)
    return scan


def _parse(cell: str) -> _Number | None:
    found = _CELL.fullmatch(cell if cell.isascii() else cell.translate(_PLAINER))
    if not found:
        return None
    signs = "".join(found.group("before", "sign", "after", "close")).replace(" ", "")
    if signs not in ("", "+", "-", "()"):
        return None
    digits = found["digits"]
    marks = [mark for mark, spelling in _WITH_DECIMAL.items() if spelling.fullmatch(digits)]
    if not marks:
        return None
    doubtful = digits[-4] if len(marks) == 2 and _TWO_WAYS.fullmatch(digits) else ""
    mark = doubtful or marks[0]
    plain = re.sub(rf"[^\d{mark}]", "", digits).replace(",", ".")
    value = float(plain + found["exponent"]) * (-1 if signs in ("-", "()") else 1)
    unit = found["currency"] + found["unit"]
    return _Number(value, unit, mark if len(marks) == 1 else "", doubtful)


def settle_numbers(
    table: Cells, name: str, scan: Scan, marks_in_file: set[str], options: ReadOptions
) -> list[Remark]:
    """Give each doubtful cell its value, and return what was assumed."""
    stated = {"point": ".", "comma": ",", None: ""}[options.decimal]
    if stated and _OTHER_MARK[stated] in scan.proofs and table.delimiter:
        at = scan.proofs[_OTHER_MARK[stated]]
        text = f"{quoted(table.column(name)[at])} is no number with a decimal {options.decimal}."
        raise TableError(table.remark(at, name, text))
    if len(scan.proofs) == 2:
        first, second = sorted(scan.proofs.values())
        cells = table.column(name)
        text = (
            f"{quoted(cells[second])} and {quoted(cells[first])} in row {table.row_numbers[first]} "
            "disagree on whether the decimal mark is a point or a comma. Write both alike."
        )
        raise TableError(table.remark(second, name, text))
    if np.isinf(scan.values).any():
        at = int(np.isinf(scan.values).argmax())
        text = f"{quoted(table.column(name)[at])} is infinite. Write a number, or leave it empty."
        raise TableError(table.remark(at, name, text))

    notes = []
    for mark, positions in scan.doubtful.items():
        decimal = stated or next(iter(scan.proofs), "") or _by_file(mark, marks_in_file, table)
        if decimal == mark == ".":
            continue
        at = positions[0]
        cell, small = quoted(table.column(name)[at]), scan.values[at]
        if not decimal:
            text = (
                f"{cell} could mean {small * 1000:.0f} or {small:g}, and no other cell tells "
                "which. Save the numbers with no thousands mark, as comma-separated CSV or xlsx."
            )
            raise TableError(table.remark(at, name, text, "decimal"))
        if decimal != mark:
            scan.values[positions] = np.round(scan.values[positions] * 1000)
        if not stated and not scan.proofs:
            notes.append(table.remark(at, name, f"Read {cell} as {scan.values[at]:g}.", "decimal"))
    return notes


def _by_file(mark: str, marks_in_file: set[str], table: Cells) -> str:
    """The decimal mark for a column whose own cells do not tell, or nothing."""
    if table.delimiter == "," and "," in marks_in_file:
        # Decimal commas are rare here, so one elsewhere does not make 1.234 a thousand.
        return "," if marks_in_file == {mark} else ""
    if marks_in_file:
        return "".join(marks_in_file) if len(marks_in_file) == 1 else ""
    return "." if table.delimiter == "," or (mark == "." and table.delimiter != ";") else ""
