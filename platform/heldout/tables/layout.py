"""Tells the table from what people put around it: titles, units, footers and totals."""

import re
from collections import Counter

from heldout.tables.missing import MISSING
from heldout.tables.names import name_key
from heldout.tables.options import ReadOptions
from heldout.tables.records import Record
from heldout.tables.remarks import Remark, TableError, quoted

# A number or a date, however it is written.
_FIGURE = re.compile(r"[^\w#]*\d[\d\W]*(?:[eET][\d\W]+Z?)?")
_TOTAL = re.compile(
    r"(grand )?(totals?|totale|totaal|sum|summe|suma|somme|gesamt|average|mean|итого|合计|合計)\W*",
    re.IGNORECASE,
)


def find_header(head: list[Record], file: str, options: ReadOptions) -> int:
    """The header's position among the first rows."""
    filled = {at: _filled(row) for at, row in enumerate(head) if any(row)}
    if not filled:
        raise TableError(Remark(file, "The file is empty."))
    if options.header_row is not None:
        if options.header_row - 1 not in filled:
            raise TableError(Remark(file, "This row holds no names.", options.header_row))
        return options.header_row - 1

    keys = {name_key(name) for name in options.likely_names if not _is_figure(name)}
    named = [at for at in filled if keys.intersection(map(name_key, head[at]))]
    # Rows that name a column fill the table's width; titles and groups of names do not.
    uses = Counter(column for columns in filled.values() for column in columns)
    used = {column for column, count in uses.items() if 2 * count > len(filled)}
    wide = [at for at in filled if _spans(head[at], used)]
    if named:
        return next((at for at in named if at in wide), max(named, key=lambda at: len(filled[at])))

    position = (wide or list(filled))[0]
    if all(_is_figure(cell) for cell in head[position] if cell):
        text = "This row holds numbers where the names of the columns should be. Add a header."
        raise TableError(Remark(file, text, position + 1, setting="header_row"))
    return position


def _filled(row: Record) -> set[int]:
    return {column for column, cell in enumerate(row) if cell}


def _spans(row: Record, used: set[int]) -> bool:
    filled = _filled(row)
    if row[0].endswith(":") and not row[-1].endswith(":") and len(filled) <= 2:
        return False
    if row[0].startswith("# ") and len(row) != len(used):
        return False
    # pandas and R leave the column of row numbers unnamed.
    return 3 * len(used & (filled | {0})) > 2 * len(used) and len(filled) >= min(2, len(used))


def _is_figure(cell: str) -> bool:
    return _FIGURE.fullmatch(cell) is not None


def column_names(header: Record, file: str, row: int) -> list[str]:
    """Empty where the header has no name."""
    names = [re.sub(r"[\s\x00-\x1f\x7f]+", " ", cell).strip() for cell in header]
    if not any(names):
        raise TableError(Remark(file, "This row holds no names.", row, setting="header_row"))
    for name, count in Counter(names).items():
        if name and count > 1:
            places = " and ".join(str(at + 1) for at, other in enumerate(names) if other == name)
            text = f"Columns {places} have the same name. Rename or delete one."
            raise TableError(Remark(file, text, row, name, "header_row"))
    return names


def is_units_row(row: Record, below: list[Record]) -> bool:
    """Whether a first row has units such as `kg` above every column of numbers, and no data."""
    units = []
    for column, cell in enumerate(row):
        cells = [other[column] for other in below if column < len(other) and other[column]]
        if 2 * sum(map(_is_figure, cells)) > len(cells):
            units.append(cell)
    if any(re.search(r"(?<![\w^/-])\d|^-\d", unit) for unit in units):
        return False
    words = [unit for unit in units if unit not in MISSING]
    return len(words) > 1 or (len(words) == 1 and sum(map(bool, row)) == sum(map(bool, units)))


def is_footer(row: Record, above: list[Record], after_gap: bool) -> bool:
    """Whether a last row is a note or a total. `above` is a sample of the rows before it."""
    cells = [cell for cell in row if cell]
    first = row.index(cells[0])
    peers = [other[first] for other in above if first < len(other) and other[first]]
    if _TOTAL.fullmatch(cells[0]):
        return cells[0] not in peers and all(map(_is_figure, cells[1:]))
    if cells[0].startswith("```"):
        return True
    if cells[0].endswith(":") or cells[0].startswith(("# ", "* ")):
        return len(cells) <= 2 and not any(peer[-1] == ":" or peer[0] in "#*" for peer in peers)
    if len(cells) > 1 or cells[0] in MISSING or _is_figure(cells[0]):
        return False
    # A lone word right under other words may be a row with gaps.
    wide = 2 * sum(len(_filled(other)) > 1 for other in above) > len(above)
    under_figures = 2 * sum(map(_is_figure, peers)) > len(peers)
    return (after_gap and (wide or under_figures)) or (wide and under_figures)


def left_out(file: str, number: int, row: Record, what: str) -> Remark:
    return Remark(file, f"Left out as {what}: {quoted(' '.join(filter(None, row)))}.", number)
