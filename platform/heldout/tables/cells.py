"""Reads the table in a file with every cell as text, so that an id such as 00123 stays whole."""

import itertools
from array import array
from collections import deque
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from heldout.tables import layout
from heldout.tables.delimited import read_delimited
from heldout.tables.options import DEFAULTS, MAX_MEGABYTES, Progress, ReadOptions, no_progress
from heldout.tables.records import HEAD_ROWS, Record, Records
from heldout.tables.remarks import Remark, TableError, check_shape, refuse_above

_WORKBOOK_SIGNATURES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_FOOTER_ROWS = 20
_BATCH_ROWS = 500
# Joins a column's cells, which then take no more memory than in the file. No cell holds it.
_JOINT = "\0"

Numbered = tuple[int, Record]


@dataclass(frozen=True)
class Cells:
    file: str
    row_numbers: Sequence[int]  # as a spreadsheet shows them
    delimiter: str | None  # None for a workbook
    notes: list[Remark]  # what was left out or assumed
    _columns: dict[str, str]

    def __len__(self) -> int:
        return len(self.row_numbers)

    @property
    def names(self) -> list[str]:
        return list(self._columns)

    def column(self, name: str) -> list[str]:
        return self._columns[name].split(_JOINT)

    def rows(self) -> Iterator[tuple[int, dict[str, str]]]:
        """Each row's number, and its cells by the name of their column."""
        for number, *cells in zip(self.row_numbers, *map(self.column, self.names), strict=True):
            yield number, dict(zip(self._columns, cells, strict=True))

    def remark(self, position: int, column: str, text: str, setting: str | None = None) -> Remark:
        return Remark(self.file, text, self.row_numbers[position], column, setting)


def read_cells(
    source: Path | bytes,
    name: str | None = None,
    options: ReadOptions = DEFAULTS,
    progress: Progress = no_progress,
) -> Cells:
    """The table, or TableError or TooLargeError. Messages call the file `name`."""
    file = name or (source.name if isinstance(source, Path) else "The table")
    records = _open(source, file, options)
    head = list(itertools.islice(records.rows, HEAD_ROWS + (options.header_row or 0)))
    at = layout.find_header(head, file, options)
    names = layout.column_names(head[at], file, at + 1)
    check_shape(file, records.count - at - 1, len(names))

    above = [(number, row) for number, row in enumerate(head[:at], 1) if any(row)]
    notes = records.notes + [layout.left_out(file, *title, "a title") for title in above]
    body = _body(enumerate(itertools.chain(head[at:], records.rows), at + 1), file, options, notes)
    body = _as_wide_as(names, body, file, options.short_rows)

    row_numbers = array("l")
    pieces: list[list[str]] = [[] for _ in names]
    while batch := list(itertools.islice(body, _BATCH_ROWS)):
        numbers, rows = zip(*batch, strict=True)
        row_numbers.extend(numbers)
        for column, cells in zip(pieces, zip(*rows, strict=True), strict=True):
            column.append(_JOINT.join(cells))
        progress(numbers[-1] / records.count)
    if not row_numbers:
        raise TableError(Remark(file, "There are no rows under this header.", at + 1))

    columns = {}
    for position, (heading, column) in enumerate(zip(names, pieces, strict=True), 1):
        joined = _JOINT.join(column)
        column.clear()
        if heading or joined.strip(_JOINT):
            columns[heading or _unnamed(position, names)] = joined
    return Cells(file, row_numbers, records.delimiter, notes, columns)


def _open(source: Path | bytes, file: str, options: ReadOptions) -> Records:
    try:
        size = source.stat().st_size if isinstance(source, Path) else len(source)
        refuse_above(file, size / 1e6, MAX_MEGABYTES, "MB")
        content = source.read_bytes() if isinstance(source, Path) else source
    except OSError as error:
        raise TableError(Remark(file, f"Cannot be read: {error.strerror}.")) from error
    if content.startswith(_WORKBOOK_SIGNATURES):
        from heldout.tables.workbook import read_workbook

        return read_workbook(content, file, options)
    return read_delimited(content, file, options)


def _body(
    rows: Iterator[Numbered], file: str, options: ReadOptions, notes: list[Remark]
) -> Iterator[Numbered]:
    """The rows of data under the header, which comes first. Others are added to `notes`."""
    _, header = next(rows)
    filled = (numbered for numbered in rows if any(numbered[1]))
    first = list(itertools.islice(filled, HEAD_ROWS))
    sample = [row for _, row in first]
    if first and layout.is_units_row(sample[0], sample[1:]):
        notes.append(layout.left_out(file, *first.pop(0), "units"))

    held: deque[Numbered] = deque()
    for numbered in itertools.chain(first, filled):
        if numbered[1] == header:
            notes.append(layout.left_out(file, *numbered, "a repeated header"))
            continue
        held.append(numbered)
        if len(held) > HEAD_ROWS:
            yield held.popleft()

    last = list(held)
    footer: list[Remark] = []
    while len(last) > 1 and len(footer) < _FOOTER_ROWS:
        number, row = last[-1]
        above = [cells for _, cells in last[:-1]]
        # Where short rows are normal, a lone name is one, even after a blank row.
        if not layout.is_footer(row, above, not options.short_rows and _follows_gap(last)):
            break
        footer.append(layout.left_out(file, number, row, "a footer"))
        last.pop()
    notes += reversed(footer)
    yield from last


def _follows_gap(rows: list[Numbered]) -> bool:
    """Whether a blank row parts the last rows, of one cell each, from those above."""
    for (number, row), (before, _) in itertools.pairwise(reversed(rows[-_FOOTER_ROWS:])):
        if sum(map(bool, row)) > 1:
            return False
        if number - before > 1:
            return True
    return False


def _as_wide_as(
    names: list[str], rows: Iterator[Numbered], file: str, may_be_short: bool
) -> Iterator[Numbered]:
    width = len(names)
    named = max(at for at, name in enumerate(names, 1) if name)
    usual = 0
    for number, row in rows:
        usual = usual or max(len(row), width)  # every row may end in a separator
        if len(row) == width:
            yield number, row
        elif any(row[width:]) or (len(row) > usual and not may_be_short):
            text = (
                f"The row has {len(row)} cells but the header has {width}. A cell that holds the "
                "separator, such as 1,5 in a file of commas, must be in quotes."
            )
            raise TableError(Remark(file, text, number))
        elif len(row) < named and not may_be_short:
            text = (
                f"The row ends before this column, with {len(row)} of {named} cells. Delete it, or "
                "add the cells that it lacks; they may be empty."
            )
            raise TableError(Remark(file, text, number, names[len(row)]))
        else:
            yield number, (row + [""] * width)[:width]


def _unnamed(position: int, names: list[str]) -> str:
    name = f"column {position}"
    while name in names:
        name += "_"
    return name
