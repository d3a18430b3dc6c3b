"""Turns a series into rolling windows, oldest value first."""

import re
from dataclasses import replace

import numpy as np

from heldout.authoring.new.selection import Selection
from heldout.catalog.row_files import as_rows
from heldout.catalog.rows import Indices, Rows
from heldout.errors import InvalidError
from heldout.tables.columns import Column
from heldout.tables.names import listed
from heldout.tables.remarks import Remark, TableError

_TIME_NAME = re.compile("date|time|timestamp|year|quarter|month|week|day|period|t", re.IGNORECASE)
_UNEVEN = 1.5  # times the usual step; months differ by less


def windowed_rows(selection: Selection, window: int) -> Rows:
    """Each label with the `window` values before it, in time order."""
    order = _time_order(selection)
    values = selection.label.values[order]
    if len(values) <= window:
        raise InvalidError(f"{selection.file} has too few rows for a window of {window}.")

    features = []
    for column in selection.features():
        if column.name in selection.kept:
            # From the step before: a value of the same step is not known in advance.
            earlier = column.values[order][window - 1 : -1]
            features.append(replace(column, name=f"previous {column.name}", values=earlier))
        elif column.name != selection.time:
            selection.left_out[column.name] = "a window holds the label's own past"
    prefix = "earlier" if selection.label.name.lower().startswith("lag_") else "lag"
    for lag in range(window, 0, -1):
        features.append(Column(f"{prefix}_{lag}", "number", values[window - lag : -lag]))

    gaps = np.convolve(np.isnan(values), np.ones(window + 1), "valid") > 0
    if gaps.any():
        selection.note(f"Left out windows that touch an empty label: {gaps.sum():,}.")
    return as_rows(features, values[window:]).take(np.flatnonzero(~gaps))


def _time_order(selection: Selection) -> Indices:
    selection.time = selection.time or _guess_time(selection)
    if selection.time is None:
        selection.note("Took the rows as oldest first. If they are not, name a column with --time.")
        return np.arange(len(selection.row_numbers))
    column = selection.columns[selection.time]

    def refusal(position: int, text: str) -> TableError:
        return TableError(
            Remark(selection.file, text, selection.row_numbers[position], column.name)
        )

    if column.kind == "text" or column is selection.label:
        raise refusal(0, "The time must be dates or numbers, and not the label.")
    if np.isnan(column.values).any():
        raise refusal(int(np.isnan(column.values).argmax()), "The time is empty. Fill it in.")
    order = np.argsort(column.values, kind="stable")
    times = column.values[order]
    if column.kind == "date":
        times = np.array(column.words, "datetime64[us]")[times.astype(int)].astype(float)
    steps = np.diff(times)
    if not steps.all():
        first, second = order[int(steps.argmin()) :][:2]
        raise refusal(
            second,
            f"Row {selection.row_numbers[first]} has the same time. A window needs one series, "
            "with one row for each time; if the rows are in order, --drop this column.",
        )
    if (np.diff(order) < 0).any():
        selection.note("Sorted the rows by time.")
    if len(steps) and len(long := np.flatnonzero(steps > _UNEVEN * np.median(steps))):
        after = selection.row_numbers[order[long[0]]]
        selection.note(
            f"Gaps in time: {len(long):,}, the first after row {after}. A window counts rows, so "
            "it reaches across them."
        )
    return order


def _guess_time(selection: Selection) -> str | None:
    columns = selection.features()
    candidates = [column.name for column in columns if column.kind == "date"] or [
        column.name
        for column in columns
        if column.kind == "number"
        and _TIME_NAME.fullmatch(column.name)
        and len(np.unique(column.values)) == len(column.values)
    ]
    if len(candidates) > 1:
        raise InvalidError(f"The time could be any of {listed(candidates)}. Name one with --time.")
    return candidates[0] if candidates else None
