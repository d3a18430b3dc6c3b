"""Reads a sheet of a workbook into rows of text."""

import contextlib
import datetime
import io
import re
import zipfile
import zlib
from collections.abc import Iterator, Sequence
from typing import Any

from python_calamine import (
    CalamineError,
    CalamineSheet,
    CalamineWorkbook,
    CellError,
    SheetTypeEnum,
    SheetVisibleEnum,
)

from heldout.tables.names import find_name, listed, name_key
from heldout.tables.options import MAX_UNPACKED_MEGABYTES, ReadOptions
from heldout.tables.records import HEAD_ROWS, Record, Records, tidy
from heldout.tables.remarks import Remark, TableError, check_shape, quoted, refuse_above


def read_workbook(content: bytes, file: str, options: ReadOptions) -> Records:
    try:
        if content.startswith(b"PK"):
            _check_size(content, file)
        workbook = CalamineWorkbook.from_filelike(io.BytesIO(content))
        sheet = _choose_sheet(workbook, file, options)
    except (CalamineError, zipfile.BadZipFile, zlib.error, RuntimeError) as error:
        text = f"Cannot be opened as a workbook ({error}). Save it again, with no password."
        raise TableError(Remark(file, text)) from error
    last_row, last_column = sheet.end or (0, 0)
    check_shape(file, last_row + 1, last_column + 1)
    several = len(workbook.sheet_names) > 1 and not options.sheet
    notes = [Remark(file, f"Read the sheet {quoted(sheet.name)}.", setting="sheet")] * several
    return Records(_rows(sheet), last_row + 1, None, notes)


def _check_size(content: bytes, file: str) -> None:
    """Before loading, since a sheet takes memory for every cell up to its farthest one."""
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        unpacked = sum(member.file_size for member in archive.infolist())
        refuse_above(file, unpacked / 1e6, MAX_UNPACKED_MEGABYTES, "MB once unpacked")
        for name in archive.namelist():
            if not re.fullmatch(r"xl/worksheets/[^/]+\.xml", name):
                continue
            with archive.open(name) as member:
                corner = re.search(rb'dimension ref="\w+:([A-Z]+)(\d+)"', member.read(4096))
            if corner:
                columns = sum((code - 64) * 26**at for at, code in enumerate(corner[1][::-1]))
                check_shape(file, int(corner[2]), columns)


def _choose_sheet(workbook: CalamineWorkbook, file: str, options: ReadOptions) -> CalamineSheet:
    if options.sheet:
        if name := find_name(options.sheet, workbook.sheet_names):
            return workbook.get_sheet_by_name(name, load_merged_cells=True)
        text = f"No sheet is named {quoted(options.sheet)}, only {listed(workbook.sheet_names)}."
        raise TableError(Remark(file, text))

    shown = [
        workbook.get_sheet_by_name(sheet.name, load_merged_cells=True)
        for sheet in workbook.sheets_metadata
        if sheet.typ == SheetTypeEnum.WorkSheet and sheet.visible == SheetVisibleEnum.Visible
    ]
    filled = [sheet for sheet in shown if sheet.height > 1]
    keys = set(map(name_key, options.likely_names))
    sheets = [sheet for sheet in filled if _mentions(sheet, keys)] or filled
    if not sheets:
        raise TableError(Remark(file, "No sheet has any rows."))
    if len(sheets) > 1:
        names = listed([sheet.name for sheet in sheets])
        text = f"The table could be on any of the sheets {names}. Keep only one."
        raise TableError(Remark(file, text, setting="sheet"))
    return sheets[0]


def _mentions(sheet: CalamineSheet, keys: set[str]) -> bool:
    head = sheet.to_python(nrows=HEAD_ROWS)
    return any(name_key(str(cell)) in keys for row in head for cell in row)


def _rows(sheet: CalamineSheet) -> Iterator[Record]:
    rows: Sequence[list[Any]] = sheet.to_python(skip_empty_area=False, preserve_errors=True)
    # A cell merged down a column speaks for each of its rows. An OpenDocument file lists none.
    with contextlib.suppress(CalamineError):
        for (top, left), (bottom, right) in sheet.merged_cell_ranges:
            for row in rows[top + 1 : bottom + 1] if left == right < len(rows[0]) else ():
                row[left] = rows[top][left]
    return (list(map(_as_text, row)) for row in rows)


def _as_text(cell: object) -> str:
    match cell:
        case float():
            text = repr(cell).removesuffix(".0")
            # A stored 1.234 is no thousand, and the extra zero says so.
            return f"{text}0" if text[-4:-3] == "." and "e" not in text else text
        case bool():
            return str(cell).upper()
        case CellError():
            return cell.value
        case datetime.timedelta():
            minutes, seconds = divmod(round(cell.total_seconds()), 60)
            return f"{minutes // 60}:{minutes % 60:02}:{seconds:02}"
    return tidy(str(cell)).replace("\r\n", "\n").replace("\r", "\n").strip()
