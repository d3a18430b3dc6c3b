"""Makes rows by running a folder's hidden/generate.py in the sandbox."""

import json

import numpy as np
from pydantic import BaseModel, NonNegativeInt

from heldout.catalog.challenge import Sheet
from heldout.catalog.folder import SHEET_FILES
from heldout.catalog.problems import Problem
from heldout.catalog.row_files import ROW_FILES
from heldout.catalog.rows import Dataset, Floats, Rows
from heldout.errors import InvalidError
from heldout.grading.runner import Runner
from heldout_sandbox.job import Ending, Job

TIME_LIMIT_SECONDS = 120
MEMORY_LIMIT_MB = 4096
MAX_ROWS_MB = 1024

_ENDINGS = {
    Ending.TIME_LIMIT: f"It ran for more than {TIME_LIMIT_SECONDS} seconds.",
    Ending.MEMORY_LIMIT: f"It used more than {MEMORY_LIMIT_MB} MB of memory.",
    Ending.RESULT_TOO_LARGE: f"Its tables take more than {MAX_ROWS_MB} MB.",
    Ending.DIED: "It crashed, or ended its process.",
}


class GeneratorError(InvalidError):
    def __init__(self, message: str, line: int | None = None) -> None:
        self.problem = Problem(SHEET_FILES["generator"], message[:1000], line=line)
        super().__init__(str(self.problem))


class _Layout(BaseModel):
    count: NonNegativeInt
    columns: list[str]
    words: dict[int, tuple[str, ...]]


class _Header(BaseModel):
    error: str | None = None
    line: int | None = None
    tables: dict[str, _Layout] = {}


def generate_rows(sheet: Sheet, origin: int | bytes, runner: Runner) -> Dataset:
    """The rows that a seed, or the bytes of a source file, give. Raises GeneratorError."""
    if sheet.generator is None:
        raise GeneratorError("This file is missing, so there is nothing to make the rows.")
    seed, source = (None, origin) if isinstance(origin, bytes) else (origin, b"")
    outcome = runner.run(
        Job(
            "heldout.authoring.generator_entry:generate",
            (sheet.generator.encode(), json.dumps(seed).encode(), source),
            time_limit_seconds=TIME_LIMIT_SECONDS,
            memory_limit_mb=MEMORY_LIMIT_MB,
            max_result_bytes=MAX_ROWS_MB << 20,
        )
    )
    if outcome.ending is not Ending.RETURNED:
        raise GeneratorError(_ENDINGS[outcome.ending])
    try:
        splits = _decode(outcome.result, sheet.config.label)
    except (ValueError, IndexError) as error:
        raise GeneratorError("It sent something other than tables.") from error
    if not {"train", "test"} <= set(splits) <= set(ROW_FILES):
        raise GeneratorError(
            "generate must return the tables `train` and `test`, and may add `final` and `truth`, "
            f"but it returned: {', '.join(splits) or 'none'}."
        )
    for name, rows in splits.items():
        _require_like_training(name, rows, splits["train"])
    return Dataset(**splits)


def _decode(result: bytes, label: str) -> dict[str, Rows]:
    line, _, body = result.partition(b"\n")
    header = _Header.model_validate_json(line)
    if header.error is not None:
        raise GeneratorError(header.error, header.line)
    splits, cells = {}, np.frombuffer(body)
    for name, layout in header.tables.items():
        shape = layout.count, len(layout.columns)
        block, cells = np.split(cells, [shape[0] * shape[1]])
        splits[name] = _as_rows(name, layout, block.reshape(shape), label)
    return splits


def _as_rows(name: str, layout: _Layout, cells: Floats, label: str) -> Rows:
    columns = layout.columns
    if label not in columns:
        raise GeneratorError(f"The table `{name}` has no column named {label!r}, the label.")
    if len(set(columns)) < len(columns):
        raise GeneratorError(f"The table `{name}` has two columns of one name.")
    if len(columns) < 2 or layout.count < 2:
        raise GeneratorError(f"The table `{name}` needs a feature column and at least two rows.")
    at = columns.index(label)
    if at in layout.words or not np.isfinite(cells[:, at]).all():
        raise GeneratorError(f"In the table `{name}`, some labels are not finite numbers.")
    if np.isinf(cells).any():
        raise GeneratorError(f"The table `{name}` holds an infinite value.")
    for position, known in layout.words.items():
        indices = cells[:, position]
        if position < 0 or not np.isin(indices[~np.isnan(indices)], np.arange(len(known))).all():
            raise ValueError("a text cell points to no word")
    return Rows(
        tuple(column for column in columns if column != label),
        np.ascontiguousarray(np.delete(cells, at, axis=1)),
        cells[:, at].copy(),
        {position - (position > at): known for position, known in layout.words.items()},
    )


def _require_like_training(name: str, rows: Rows, train: Rows) -> None:
    if rows.columns != train.columns or rows.words.keys() != train.words.keys():
        raise GeneratorError(
            f"The table `{name}` must have the columns of `train`, in that order and of those "
            f"kinds: {', '.join(train.columns)}."
        )
