"""Decides whether each column holds numbers, dates or text, across all the files that share it."""

import itertools
import re
import unicodedata
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from heldout.tables.cells import Cells
from heldout.tables.dates import read_date, settle_dates
from heldout.tables.missing import MISSING, MISSING_FIGURE, SPREADSHEET_ERRORS
from heldout.tables.names import find_name, name_key
from heldout.tables.numbers import Scan, scan_numbers, settle_numbers
from heldout.tables.options import DEFAULTS, Progress, ReadOptions, no_progress
from heldout.tables.remarks import Remark, TableError, quoted

# With fewer rows, one may equal the sum of the others by chance.
_ROWS_TO_SUSPECT_A_TOTAL = 6


@dataclass(frozen=True, eq=False)
class Column:
    """`values` runs through every file in turn: numbers, or positions in `words`; NaN if empty."""

    name: str
    kind: Literal["number", "date", "text"]
    values: NDArray[np.float64]
    words: tuple[str, ...] = ()  # sorted; dates are in ISO form
    detail: str = ""  # how it was written, such as "decimal comma"
    notes: tuple[Remark, ...] = ()


# One column in each file, with its name as that file spells it.
Parts = list[tuple[Cells, str]]


def read_columns(
    tables: Sequence[Cells],
    names: Sequence[str],
    options: ReadOptions = DEFAULTS,
    progress: Progress = no_progress,
) -> list[Column]:
    """These columns, which every table has. A TableError holds a fault for each bad one."""
    parts = {name: [(t, find_name(name, t.names) or name) for t in tables] for name in names}
    as_text = {find_name(name, names) for name in options.text_columns}
    as_numbers = {find_name(name, names) for name in options.number_columns}

    scans: dict[str, list[Scan]] = {}
    for done, name in enumerate(names):
        progress(done / len(names))
        if name in as_numbers or name not in as_text:
            tried = [scan_numbers(table.column(spelled)) for table, spelled in parts[name]]
            odd, filled = sum(len(s.odd) for s in tried), sum(s.filled for s in tried)
            if name in as_numbers or 2 * odd < filled or not odd:
                scans[name] = tried
    marks = [
        {mark for tried in scans.values() for mark in tried[at].proofs} for at in range(len(tables))
    ]

    columns = []
    faults: list[Remark] = []
    for name in names:
        try:
            if name in scans:
                _refuse_odd_cells(parts[name], scans[name], could_be_text=name not in as_numbers)
                columns.append(_numbers(name, parts[name], scans[name], marks, options))
            elif name in as_text:
                columns.append(_words(name, "text", _cells(parts[name]), {}, frozenset([""])))
            else:
                columns.append(_dates(name, parts[name], options) or _text(name, parts[name]))
        except TableError as error:
            faults += error.faults
    if not faults:
        for at, table in enumerate(tables):
            faults += _unnamed_total(table, [tried[at].values for tried in scans.values()])
    if faults:
        raise TableError(*faults)
    return columns


def _refuse_odd_cells(parts: Parts, scans: list[Scan], could_be_text: bool) -> None:
    faults = []
    for (table, name), scan in zip(parts, scans, strict=True):
        if scan.odd:
            cell = quoted(table.column(name)[scan.odd[0]])
            what = f"a number in {scan.unit}" if scan.unit else "a plain number"
            why = "unlike most of the column" if could_be_text else "which this column must hold"
            more = f" Nor are {len(scan.odd) - 1:,} more cells." if len(scan.odd) > 1 else ""
            text = f"{cell} is not {what}, {why}.{more} Write a number, or leave the cell empty."
            setting = "text_columns" if could_be_text else None
            faults.append(table.remark(scan.odd[0], name, text, setting))
    if faults:
        raise TableError(*faults)


def _numbers(
    name: str, parts: Parts, scans: list[Scan], marks: list[set[str]], options: ReadOptions
) -> Column:
    notes = []
    unit = next((scan.unit for scan in scans if scan.unit), "")
    for (table, spelled), scan, marks_in_file in zip(parts, scans, marks, strict=True):
        if scan.unit and scan.unit != unit:
            text = f"The numbers are in {scan.unit} here, but in {unit} elsewhere. Use one unit."
            raise TableError(Remark(table.file, text, column=spelled))
        notes += settle_numbers(table, spelled, scan, marks_in_file, options)
        cells = table.column(spelled) if scan.filled < len(table) else []
        if failed := next(filter(SPREADSHEET_ERRORS.__contains__, cells), None):
            notes.append(table.remark(cells.index(failed), spelled, f"Read {failed} as empty."))
    values = np.concatenate([scan.values for scan in scans])
    details = ["decimal comma"] * any("," in scan.proofs for scan in scans)
    details += [f"in {unit}"] * bool(unit)
    if re.search(r"(\b|_)date(\b|_)", name.lower()) and ((values > 2e4) & (values < 6e4)).all():
        text = "These look like a spreadsheet's serial dates, and were kept as counts of days."
        notes.append(parts[0][0].remark(0, name, text))
    return Column(name, "number", values, (), ", ".join(details), tuple(notes))


def _dates(name: str, parts: Parts, options: ReadOptions) -> Column | None:
    cells = _cells(parts)
    filled = [cell for cell in cells if cell not in MISSING_FIGURE]
    sample = filled[:: len(filled) // 200 + 1]
    if 2 * sum(read_date(cell) is not None for cell in sample) <= len(sample):
        return None

    def refusal(cell: str, text: str, setting: str | None) -> TableError:
        return TableError(_remark_on(cell, parts, text, setting))

    readings = {}
    for cell in dict.fromkeys(filled):
        if not (reading := read_date(cell)):
            text = f"{quoted(cell)} is not a date, unlike most of the column. Correct or empty it."
            raise refusal(cell, text, "text_columns")
        readings[cell] = reading
    spelled, detail = settle_dates(readings, options, refusal)
    return _words(name, "date", cells, spelled, MISSING_FIGURE, detail)


def _text(name: str, parts: Parts) -> Column:
    cells = _cells(parts)
    distinct = set(cells)
    # Among two-letter codes, NA is Namibia or North America.
    if "NA" in distinct and all(re.fullmatch("[A-Z]{2}", word) for word in distinct - MISSING):
        return _words(name, "text", cells, {}, MISSING - {"NA"}, 'with "NA" as a code')
    column = _words(name, "text", cells, {}, MISSING)
    is_category = 2 * len(column.words) <= len(cells)
    return replace(column, notes=_lookalikes(cells, parts)) if is_category else column


def _lookalikes(cells: list[str], parts: Parts) -> tuple[Remark, ...]:
    """Spellings such as `MALE` or `male.` beside `male`. Only the author knows if they are one."""
    usual: dict[str, str] = {}
    pairs = []
    for word, _ in Counter(cell for cell in cells if cell not in MISSING).most_common():
        key = name_key(unicodedata.normalize("NFKC", word)).replace("’", "'").rstrip(".")
        if usual.setdefault(key, word) != word:
            pairs.append((word, usual[key]))
    if not pairs:
        return ()
    odd, common = pairs[0]
    more = f" There are {len(pairs) - 1:,} more such pairs." if len(pairs) > 1 else ""
    text = f"Kept {quoted(odd)} apart from {quoted(common)}. If they are one, spell them alike."
    return (_remark_on(odd, parts, text + more, None),)


def _words(
    name: str,
    kind: Literal["date", "text"],
    cells: list[str],
    respelled: Mapping[str, str],
    missing: frozenset[str],
    detail: str = "",
) -> Column:
    spelling = {cell: respelled.get(cell, cell) for cell in set(cells) - missing}
    words = tuple(sorted(set(spelling.values())))
    position = {word: at for at, word in enumerate(words)}
    codes = dict.fromkeys(missing, np.nan) | {cell: position[w] for cell, w in spelling.items()}
    values = np.fromiter(map(codes.__getitem__, cells), np.float64, len(cells))
    return Column(name, kind, values, words, detail)


def _cells(parts: Parts) -> list[str]:
    return list(itertools.chain.from_iterable(table.column(name) for table, name in parts))


def _remark_on(cell: str, parts: Parts, text: str, setting: str | None) -> Remark:
    table, name = next((table, name) for table, name in parts if cell in table.column(name))
    return table.remark(table.column(name).index(cell), name, text, setting)


def _unnamed_total(table: Cells, numbers: list[NDArray[np.float64]]) -> list[Remark]:
    filled = [values for values in numbers if not np.isnan(values[-1])]
    with np.errstate(all="ignore"):
        sums = [np.isclose(values[-1], np.nansum(values[:-1]), 1e-6, 0) for values in filled]
    if len(table) < _ROWS_TO_SUSPECT_A_TOTAL or not all(sums) or not any(v[-1] for v in filled):
        return []
    text = "Each number in the last row is the sum of those above it. Delete this row of totals."
    return [Remark(table.file, text, table.row_numbers[-1])]
