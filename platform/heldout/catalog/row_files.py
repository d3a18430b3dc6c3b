"""A challenge's rows as CSV files."""

import csv
import io
from pathlib import Path
from typing import Any

import numpy as np

from heldout.catalog.problems import Problem
from heldout.catalog.rows import Dataset, Rows

ROW_FILES = {
    "train": "train.csv",
    "test": "hidden/test.csv",
    "final": "hidden/final.csv",
    "truth": "hidden/truth.csv",
}


def read_rows(path: Path, label: str) -> Rows:
    header, *body = csv.reader(io.StringIO(path.read_text("utf-8-sig")))
    cells = dict(zip(header, zip(*body, strict=True), strict=True))
    labels = np.array(cells.pop(label), dtype=float)
    features, words = np.empty((len(body), len(cells))), {}
    for position, column in enumerate(cells.values()):
        try:
            features[:, position] = [float(cell or "nan") for cell in column]
        except ValueError:
            words[position] = known = tuple(sorted(set(column) - {""}))
            features[:, position] = [known.index(cell) if cell else np.nan for cell in column]
    return Rows(tuple(cells), features, labels, words)


def read_dataset(
    files: dict[str, Path], keys: dict[str, Any], problems: list[Problem]
) -> Dataset | None:
    splits = {}
    for split, name in ROW_FILES.items():
        if name in files:
            try:
                splits[split] = read_rows(files[name], keys["label"])
            except (KeyError, ValueError) as error:
                problems.append(Problem(name, str(error)))
    return Dataset(**splits) if {"train", "test"} <= set(splits) else None


def rows_to_csv(rows: Rows, label: str) -> bytes:
    stream = io.StringIO()
    writer = csv.writer(stream, lineterminator="\n")
    writer.writerow([*rows.columns, label])
    for row, value in zip(rows.features.tolist(), rows.labels.tolist(), strict=True):
        cells = [
            "" if cell != cell else rows.words[at][int(cell)] if at in rows.words else cell
            for at, cell in enumerate(row)
        ]
        writer.writerow([*cells, value])
    return stream.getvalue().encode()


def write_dataset(dataset: Dataset, label: str, folder: Path) -> None:
    for split, rows in dataset.splits().items():
        path = folder / ROW_FILES[split]
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(rows_to_csv(rows, label))
