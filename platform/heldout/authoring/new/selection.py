"""Reads the table, and decides which of its columns are fit to be features."""

import re
from dataclasses import dataclass, field, replace

import numpy as np

from heldout.authoring.leaks import giveaway_columns
from heldout.authoring.new.request import ColumnReading, Request, Steps
from heldout.catalog.row_files import as_rows
from heldout.catalog.rows import Rows
from heldout.errors import InvalidError
from heldout.tables.cells import read_cells
from heldout.tables.columns import Column, read_columns
from heldout.tables.names import find_name, no_such_column
from heldout.tables.remarks import Remark, TableError, quoted

_ID_NAME = re.compile(
    r"(?i:(.*[ _.-])?(id|idx|index)|#|no\.?|nr\.?|row([ _]?\w+)?|s\.? ?no\.?|column 1|unnamed: 0)"
    r"|.*[a-z]I[dD]"
)


@dataclass
class Selection:
    """The table's columns. Each one but the label is a feature until it is left out."""

    file: str
    row_numbers: list[int]
    columns: dict[str, Column]
    label: Column
    kept: set[str]
    time: str | None
    notes: list[Remark]
    left_out: dict[str, str] = field(default_factory=dict)  # the reason, by name

    def features(self) -> list[Column]:
        unused = {self.label.name, *self.left_out}
        return [column for name, column in self.columns.items() if name not in unused]

    def note(self, text: str) -> None:
        self.notes.append(Remark(self.file, text))

    def readings(self) -> list[ColumnReading]:
        uses = dict.fromkeys(self.left_out, "left out") | {self.label.name: "label"}
        return [
            ColumnReading(
                name=name,
                kind=column.kind,
                description=_describe(column),
                empty_cells=int(np.isnan(column.values).sum()),
                use="time" if name == self.time else uses.get(name, "feature"),
                reason=self.left_out.get(name, ""),
            )
            for name, column in self.columns.items()
        ]


def read_selection(request: Request, steps: Steps) -> Selection:
    options = replace(request.reading, likely_names=(request.label,), short_rows=False)
    table = read_cells(request.table, options=options, progress=steps("Reading rows"))

    def named(wanted: str) -> str:
        by_position = {str(at): name for at, name in enumerate(table.names, 1)}
        if name := find_name(wanted, table.names) or by_position.get(wanted):
            return name
        raise TableError(Remark(table.file, no_such_column(wanted, table.names)))

    label, dropped = named(request.label), set(map(named, request.drop))
    kept, time = set(map(named, request.keep)), named(request.time) if request.time else None
    if both := dropped & {label, time, *kept}:
        raise InvalidError(f"The column {quoted(min(both))} cannot be both used and dropped.")
    options = replace(
        options, number_columns=(label,), text_columns=tuple(map(named, options.text_columns))
    )
    names = [name for name in table.names if name not in dropped]
    columns = {c.name: c for c in read_columns([table], names, options, steps("Reading columns"))}
    notes = table.notes + [note for column in columns.values() for note in column.notes]
    return Selection(
        table.file, list(table.row_numbers), columns, columns[label], kept, time, notes
    )


def independent_rows(selection: Selection) -> Rows:
    """One row for each row of the table that has a label."""
    for column in selection.features():
        if column.name not in selection.kept and (reason := _useless(column)):
            selection.left_out[column.name] = reason
    # Steps 1, 2, 3 as the only input are the x of a curve.
    if not selection.features():
        counters = [name for name, why in selection.left_out.items() if why == "row numbers"]
        for name in counters:
            if not _ID_NAME.fullmatch(name):
                del selection.left_out[name]

    labelled = np.flatnonzero(~np.isnan(selection.label.values))
    if unlabelled := len(selection.row_numbers) - len(labelled):
        first = selection.row_numbers[int(np.isnan(selection.label.values).argmax())]
        selection.note(f"Left out rows with no label: {unlabelled:,}, from row {first}.")
    rows = as_rows(selection.features(), selection.label.values).take(labelled)
    giveaways = [found for found in giveaway_columns(rows) if found.certain]
    for giveaway in giveaways:
        for name in set(giveaway.columns) - selection.kept:
            selection.left_out[name] = "gives the label away"
    if not selection.features():
        why = "; ".join(f"{quoted(name)}: {why}" for name, why in selection.left_out.items())
        raise InvalidError(
            f"{selection.file} has no column to predict from{f' ({why})' if why else ''}. "
            "If it is a series in time, add --window, such as --window 7."
        )
    if giveaways:
        rows = as_rows(selection.features(), selection.label.values).take(labelled)
    return rows


def _useless(column: Column) -> str | None:
    values = column.values
    distinct = np.unique(values)  # counts empty as one value
    if len(distinct) == 1:
        return "empty" if np.isnan(distinct[0]) else "the same in every row"
    if len(distinct) < len(values) or column.kind == "date":
        return None
    steps = np.arange(len(values))
    if (
        column.kind == "number"
        and distinct[0] in (0, 1)
        and (distinct - distinct[0] == steps).all()
    ):
        return "row numbers"
    return "an id" if _ID_NAME.fullmatch(column.name) and not (values % 1).any() else None


def _describe(column: Column) -> str:
    if np.isnan(column.values).all():
        return "no values"
    if column.kind == "number":
        extent = f"{np.nanmin(column.values):.8g} to {np.nanmax(column.values):.8g}"
    elif column.kind == "date":
        extent = f"{column.words[0]} to {column.words[-1]}"
    else:
        extent = f"{len(column.words):,} distinct"
    return ", ".join(filter(None, [extent, column.detail]))
