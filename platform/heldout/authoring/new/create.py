"""Makes a challenge from a table: read, split, measure, check, and only then write."""

import math
import re
from typing import Any

import numpy as np

from heldout.authoring.check import check_challenge
from heldout.authoring.luck import calibrate_final_target
from heldout.authoring.new.measure import Figures, measure
from heldout.authoring.new.programs import STARTER, fitted_programs
from heldout.authoring.new.request import Created, Request, Steps
from heldout.authoring.new.selection import Selection, independent_rows, read_selection
from heldout.authoring.new.series import windowed_rows
from heldout.authoring.new.split import split_at_random, split_by_time
from heldout.authoring.new.wording import write_config, write_statement
from heldout.catalog.challenge import Challenge, Sheet
from heldout.catalog.config import Config
from heldout.catalog.config_file import CONFIG_FILE
from heldout.catalog.folder import (
    SHEET_FILES,
    check_slug,
    check_unused,
    staged_folder,
    write_dataset,
)
from heldout.catalog.rows import Dataset
from heldout.errors import InvalidError
from heldout.grading.runner import Runner
from heldout.tables.options import no_progress
from heldout.tables.remarks import Remark, TableError

_POINTS = 25
_SMALL_CELLS = 100_000  # up to here, the default limits are ample
_BYTES_A_CELL = 100  # as Python lists, with a copy or two


def create_challenge(
    request: Request, runner: Runner, steps: Steps = lambda name: no_progress
) -> Created:
    """Writes `request.folder` only if the challenge passes its check."""
    check_unused(request.folder)
    check_slug(slug := request.folder.name)
    selection = read_selection(request, steps)
    _check_label(selection, request.metric)
    steps("Splitting")
    if request.window:
        dataset = split_by_time(windowed_rows(selection, request.window))
    else:
        dataset = split_at_random(independent_rows(selection), request.seed, selection)
    _check_splits(dataset, selection)

    challenge, figures = _build(request, selection, dataset, runner, steps)
    steps("Checking")
    report = check_challenge(challenge, runner)
    if not report.ok:
        errors = dict.fromkeys(p.message for p in report.problems if p.severity == "error")
        lines = [f"{selection.file} would not make a sound challenge:", *errors]
        if not request.window and any("`window" in error for error in errors):
            lines.append("From a table, pass --window, which builds the lags from the label.")
        raise InvalidError("\n  ".join(lines))

    config = challenge.config
    with staged_folder(request.folder) as folder:
        write_dataset(dataset, config.label, folder, steps("Writing"))
        texts = {file: getattr(challenge.sheet, field) for field, file in SHEET_FILES.items()}
        for file, text in (texts | {CONFIG_FILE: write_config(config)}).items():
            if text is not None:
                (folder / file).write_text(text, "utf-8")
    return Created(
        folder=request.folder,
        slug=slug,
        columns=selection.readings(),
        notes=selection.notes,
        rows={name: len(rows) for name, rows in dataset.splits().items()},
        reference=figures.reference.score,
        reference_name=figures.reference.program.name,
        warnings=report.problems,
        **config.model_dump(include=set(Created.model_fields)),
    )


def _check_label(selection: Selection, metric: str) -> None:
    name, values = selection.label.name, selection.label.values
    if len(np.unique(values[~np.isnan(values)])) < 2:
        text = "The label is empty or constant, so there is nothing to predict."
        raise TableError(Remark(selection.file, text, column=name))
    if metric == "mape" and (values == 0).any():
        row = selection.row_numbers[int((values == 0).argmax())]
        text = "The label is 0, and MAPE divides by it. Choose another --metric."
        raise TableError(Remark(selection.file, text, row, name))


def _check_splits(dataset: Dataset, selection: Selection) -> None:
    for name, rows in dataset.splits().items():
        if np.ptp(rows.labels) == 0:
            text = f"The label varies so rarely that it is {rows.labels[0]:g} in every {name} row."
            raise TableError(Remark(selection.file, text, column=selection.label.name))


def _build(
    request: Request, selection: Selection, dataset: Dataset, runner: Runner, steps: Steps
) -> tuple[Challenge, Figures]:
    slug, train = request.folder.name, dataset.train
    texts = [train.columns[position] for position in train.words]
    prefix = "previous " if request.window else ""
    dates = [name for name in texts if selection.columns[name.removeprefix(prefix)].kind == "date"]
    keys: dict[str, Any] = {
        "title": re.sub("[-_]+", " ", slug).strip().capitalize(),
        "label": selection.label.name,
        "points": _POINTS,
        "metric": request.metric,
        "target": 0.0,
        "baseline": 0.0,
        "window": request.window,
        "hints": (),
        **({"category": "Time series"} if request.window else {}),
        **({"text_columns": texts} if texts else {}),
        **_limits(train.features.size),
    }
    draft = Challenge(slug, Sheet(config=Config(**keys), starter=STARTER), dataset)
    fitted = fitted_programs(train, dates, draft.config)
    figures = measure(draft, fitted, runner, steps("Fitting models"))

    baseline = figures.baseline
    keys |= {
        "target": figures.target,
        "baseline": round(baseline.score, 4)
        if request.metric == "r2"
        else float(f"{baseline.score:.5g}"),
        "baseline_name": baseline.program.name,
        "ceiling": figures.ceiling,
    }
    sheet = Sheet(
        config=Config(**keys),
        starter=STARTER,
        statement=write_statement(draft.config, train, dates),
        reference=figures.reference.program.code,
        baseline=baseline.program.code,
    )
    keys["final_target"] = calibrate_final_target(Challenge(slug, sheet, dataset), runner)
    return Challenge(slug, sheet.model_copy(update={"config": Config(**keys)}), dataset), figures


def _limits(cells: int) -> dict[str, int]:
    """From the size alone, so that one table always gives one challenge."""
    if cells <= _SMALL_CELLS:
        return {}
    return {
        "time_limit_seconds": 30 if cells <= 10 * _SMALL_CELLS else 60,
        "memory_limit_mb": 1024 * (1 + math.floor(cells * _BYTES_A_CELL / 2**30)),
    }
