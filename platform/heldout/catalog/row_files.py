"""A challenge's rows as CSV files."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from pydantic_core import to_json

from heldout.catalog.config_file import CONFIG_FILE
from heldout.catalog.problems import Problem
from heldout.catalog.rows import Dataset, Floats, Rows
from heldout.errors import TooLargeError
from heldout.tables.cells import Cells, read_cells
from heldout.tables.columns import Column, read_columns
from heldout.tables.names import find_name, listed, no_such_column
from heldout.tables.options import Progress, ReadOptions, no_progress
from heldout.tables.remarks import Remark, TableError, quoted

ROW_FILES = {
    "train": "train.csv",
    "test": "hidden/test.csv",
    "final": "hidden/final.csv",
    "truth": "hidden/truth.csv",
}
_BATCH_ROWS = 10_000


def as_rows(features: Sequence[Column], labels: Floats) -> Rows:
    matrix = np.empty((len(labels), len(features)))
    for position, column in enumerate(features):
        matrix[:, position] = column.values
    words = {at: column.words for at, column in enumerate(features) if column.kind != "number"}
    return Rows(tuple(column.name for column in features), matrix, labels, words)


def read_rows(path: Path, label: str, text_columns: Sequence[str] = ()) -> Rows:
    """One file's rows. `text_columns` keeps as text what this file alone would not show to be."""
    options = _options(label, text_columns)
    table = read_cells(path, options=options)
    if not (found := find_name(label, table.names)):
        raise TableError(Remark(table.file, no_such_column(label, table.names)))
    features = [name for name in table.names if name != found]
    *columns, labels = read_columns([table], [*features, found], options)
    if faults := _empty_labels(table, found, labels.values):
        raise TableError(*faults)
    return as_rows(columns, labels.values)


def read_dataset(
    files: dict[str, Path], keys: dict[str, Any], problems: list[Problem]
) -> Dataset | None:
    """The rows in `files`, or None if a fault was added to `problems` or a file is not there."""
    label = keys["label"] if isinstance(keys.get("label"), str) else ""
    stated = keys.get("text_columns")
    options = _options(label, list(map(str, stated)) if isinstance(stated, list) else ())
    found: list[Problem] = []
    tables = {}
    for split, name in ROW_FILES.items():
        try:
            if name in files:
                tables[split] = read_cells(files[name], name, options)
                found += [_problem(note, warning=True) for note in tables[split].notes]
        except TableError as error:
            found += map(_problem, error.faults)
        except TooLargeError as error:
            found.append(Problem(name, str(error)))

    splits = _read_splits(tables, label, options, found) if tables else {}
    for split, rows in splits.items():
        found += _unusable(split, rows, label, keys)
    problems += found
    if any(p.severity == "error" for p in found) or not {"train", "test"} <= set(splits):
        return None
    return Dataset(**splits)


def _options(label: str, text_columns: Sequence[str]) -> ReadOptions:
    wanted = (label,) if label else ()
    return ReadOptions(
        wanted, number_columns=wanted, text_columns=tuple(text_columns), short_rows=False
    )


def _read_splits(
    tables: dict[str, Cells], label: str, options: ReadOptions, problems: list[Problem]
) -> dict[str, Rows]:
    """Types the columns that all the files share, so that one fault hides no other."""
    first, *others = tables.values()
    problems += [problem for table in others for problem in _other_columns(table, first)]
    problems += [
        Problem(CONFIG_FILE, f"`text_columns`: {no_such_column(name, first.names)}")
        for name in options.text_columns
        if not find_name(name, first.names)
    ]
    found = find_name(label, first.names)
    if label and not found:
        problems.append(Problem(first.file, f"The label: {no_such_column(label, first.names)}"))
    if first.names == [found]:
        problems.append(Problem(first.file, "There is no column but the label to predict from."))

    shared = [name for name in first.names if all(find_name(name, t.names) for t in others)]
    typed = {}
    # The label goes alone too when another column fails, so that its own faults are found.
    for names in (shared, [name for name in shared if name == found]):
        try:
            typed = {c.name: c for c in read_columns([first, *others], names, options)}
            break
        except TableError as error:
            problems += [p for p in map(_problem, error.faults) if p not in problems]
    problems += [_problem(note, warning=True) for c in typed.values() for note in c.notes]
    if found is None or found not in typed:
        return {}

    labels = typed.pop(found).values
    together = as_rows(list(typed.values()), labels)
    splits, start = {}, 0
    for split, table in tables.items():
        splits[split] = together.take(np.arange(start, start + len(table)))
        problems += map(_problem, _empty_labels(table, found, splits[split].labels))
        start += len(table)
    return splits


def _other_columns(table: Cells, first: Cells) -> Iterator[Problem]:
    if lacks := [name for name in first.names if not find_name(name, table.names)]:
        yield Problem(table.file, f"Lacks columns that {first.file} has: {listed(lacks)}.")
    if extra := [name for name in table.names if not find_name(name, first.names)]:
        yield Problem(table.file, f"Has columns that {first.file} lacks: {listed(extra)}.")


def _empty_labels(table: Cells, label: str, values: Floats) -> list[Remark]:
    empty = np.flatnonzero(np.isnan(values))
    more = f", as it is in {len(empty) - 1:,} more rows" if len(empty) > 1 else ""
    text = f"The label is empty{more}. Fill it in, or delete the row."
    return [table.remark(int(position), label, text) for position in empty[:1]]


def _unusable(split: str, rows: Rows, label: str, keys: dict[str, Any]) -> Iterator[Problem]:
    file = ROW_FILES[split]
    if split == "truth":
        if len(rows.columns) > 1 or rows.words:
            yield Problem(file, "A true curve suits only a challenge with one numeric feature.")
    elif len(rows) < 2:
        yield Problem(file, "There is only one row; at least two are needed.")
    elif rows.labels.min() == rows.labels.max():
        text = f"The label {quoted(label)} is constant: every row has {rows.labels[0]:g}."
        yield Problem(file, text)
    elif keys.get("metric") == "mape" and not rows.labels.all():
        yield Problem(file, "A label is 0, and `mape` divides by it. Choose another metric.")


def _problem(remark: Remark, warning: bool = False) -> Problem:
    text = f"Column {quoted(remark.column)}: {remark.text}" if remark.column else remark.text
    if remark.setting == "text_columns":
        text += f" If the column is text, list it under `text_columns` in {CONFIG_FILE}."
    return Problem(remark.file, text, "warning" if warning else "error", remark.row)


def rows_to_csv(rows: Rows, label: str) -> bytes:
    """UTF-8 with the label last. Every number reads back exactly."""
    return b"".join(csv_pieces(rows, label))


def write_dataset(
    dataset: Dataset, label: str, folder: Path, progress: Progress = no_progress
) -> None:
    total, done = sum(map(len, dataset.splits().values())), 0
    for split, rows in dataset.splits().items():
        path = folder / ROW_FILES[split]
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("wb") as file:
            for batch, piece in enumerate(csv_pieces(rows, label)):
                file.write(piece)
                progress((done + min(batch * _BATCH_ROWS, len(rows))) / total)
        done += len(rows)


def csv_pieces(rows: Rows, label: str) -> Iterator[bytes]:
    """`rows_to_csv` a batch at a time."""
    yield (",".join(map(_csv_cell, [*rows.columns, label])) + "\n").encode()
    # The last entry of each stands for an empty cell.
    words = {at: [*map(_csv_cell, known), ""] for at, known in rows.words.items()}
    for start in range(0, len(rows), _BATCH_ROWS):
        batch = slice(start, start + _BATCH_ROWS)
        columns = [
            _spell_words(values, words[at]) if at in words else _spell_numbers(values)
            for at, values in enumerate([*rows.features[batch].T, rows.labels[batch]])
        ]
        yield ("\n".join(map(",".join, zip(*columns, strict=True))) + "\n").encode()


def _csv_cell(text: str) -> str:
    """Quoted if it holds anything that could be taken for a delimiter."""
    return '"' + text.replace('"', '""') + '"' if re.search('[,;|\t\r\n"]', text) else text


def _spell_words(codes: Floats, words: list[str]) -> list[str]:
    return [words[code] for code in np.nan_to_num(codes, nan=-1).astype(int).tolist()]


def _spell_numbers(values: Floats) -> list[str]:
    """The shortest exact digits, as `repr` gives them but three times as fast."""
    text = to_json(values.tolist(), inf_nan_mode="constants").decode()
    return f"{text[1:-1]},".replace(".0,", ",").replace("NaN", "").split(",")[:-1]
