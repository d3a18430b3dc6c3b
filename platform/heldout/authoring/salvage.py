"""Makes what it can of a broken folder, so that one fault hides no other from the checks."""

import difflib
from pathlib import Path
from typing import Any

import numpy as np
from pydantic import ValidationError

from heldout.catalog.config import Config
from heldout.catalog.folder import Contents, read_rows
from heldout.catalog.row_files import ROW_FILES
from heldout.catalog.rows import Dataset, Rows
from heldout.errors import HeldoutError

STATED_SCORES = frozenset({"target", "baseline"})
_STAND_INS = {"title": "?", "label": "?", "target": 0, "baseline": 0, "points": 0}


def usable_config(keys: dict[str, Any]) -> tuple[Config, frozenset[str]]:
    """The keys that are right, and the names of those which stand-ins replace."""
    wrong = {key for key, value in keys.items() if isinstance(value, bool)}
    try:
        Config.model_validate(_STAND_INS | keys)
    except ValidationError as error:
        wrong |= {str(detail["loc"][0]) for detail in error.errors()}
    right = {key: value for key, value in keys.items() if key not in wrong}
    unknown = frozenset(_STAND_INS.keys() - right.keys())
    if difflib.get_close_matches("metric", [key.lower() for key in wrong]):
        unknown |= STATED_SCORES  # they mean nothing in another metric
    return Config.model_validate(_STAND_INS | right), unknown


def usable_rows(folder: Path, contents: Contents, config: Config) -> Dataset | None:
    """The training and test rows, if it is only another file that is broken."""
    train, test = (_read(folder, split, contents, config) for split in ("train", "test"))
    if train is None or test is None:
        return None
    alike = train.columns == test.columns and train.words.keys() == test.words.keys()
    return Dataset(train, test) if alike else None


def practice_rows(folder: Path, contents: Contents, config: Config) -> Dataset | None:
    """The training rows alone, a fifth of them standing in for the test rows."""
    train = _read(folder, "train", contents, config)
    if train is None or len(train) < 10:
        return None
    fitted, held = np.split(np.arange(len(train)), [len(train) * 4 // 5])
    return Dataset(train.take(fitted), train.take(held))


def _read(folder: Path, split: str, contents: Contents, config: Config) -> Rows | None:
    name = ROW_FILES[split]
    faulty = {problem.file for problem in contents.problems if problem.severity == "error"}
    if faulty & {name, "hidden" if "/" in name else name} or not (folder / name).is_file():
        return None
    try:
        return read_rows(folder / name, config.label, config.text_columns)
    except HeldoutError:
        return None
