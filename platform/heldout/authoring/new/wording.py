"""The statement and challenge.toml of a new challenge, for its author to edit."""

import re
from collections.abc import Sequence

import numpy as np
import tomlkit

from heldout.catalog.config import Config
from heldout.catalog.rows import Rows

_MOST_LISTED_COLUMNS = 100
_MOST_LISTED_WORDS = 6
_COMMENTS = {
    "baseline": "the score of hidden/baseline.py",
    "target": "hidden/reference.py meets it with room for luck",
    "final_target": "what a pass must also score on hidden/final.csv, in a course",
    "ceiling": "a better score is held until you have looked at it",
    "hints": "shown one at a time",
}


def write_config(config: Config) -> str:
    document = tomlkit.document()
    for key, value in config.model_dump(mode="json", exclude_unset=True).items():
        if value is not None:
            item = tomlkit.item(value)
            document[key] = item.comment(_COMMENTS[key]) if key in _COMMENTS else item
    return tomlkit.dumps(document)


def write_statement(config: Config, train: Rows, dates: Sequence[str]) -> str:
    label = _code(config.label)
    if config.window:
        task = (
            f"Forecast the next value of {label} from the {config.window} before it, which each "
            "row holds oldest first. The training rows are in time order, and the hidden rows come "
            "after them."
        )
    else:
        task = f"Predict {label} from the columns below, for rows that you have not seen."
    lines = [task, "", "## The columns", "", "| Column | In the training rows |", "|---|---|"]
    for position, name in enumerate(train.columns[:_MOST_LISTED_COLUMNS]):
        lines.append(f"| {_code(name)} | {_contents(train, position, name in dates)} |")
    if (more := len(train.columns) - _MOST_LISTED_COLUMNS) > 0:
        lines.append(f"| and {more:,} more | |")
    lines += [
        "",
        "## Your task",
        "",
        "Write `predict(train_X, train_y, test_X)`, and return one number for each row of "
        "`test_X`. The starter's annotations ask for pandas; without them, you get plain lists.",
    ]
    return "\n".join([*lines, ""])


def _contents(train: Rows, position: int, is_date: bool) -> str:
    values, words = train.features[:, position], train.words.get(position)
    empty = int(np.isnan(values).sum())
    if empty == len(values):
        return "empty"
    if words is None:
        contents = f"numbers from {np.nanmin(values):.6g} to {np.nanmax(values):.6g}"
    elif is_date:
        contents = f"dates, as text, from {words[0]} to {words[-1]}"
    elif len(words) <= _MOST_LISTED_WORDS:
        contents = f"text: {', '.join(map(_code, words))}"
    else:
        contents = f"text, with {len(words):,} distinct values"
    return f"{contents}; {empty:,} empty (NaN)" if empty else contents


def _code(text: str) -> str:
    """Markdown that shows the text and nothing else, in a table too."""
    plain = re.sub(r"[\s\x00-\x1f]+", " ", text[:80]).replace("`", "'").replace("|", "¦")
    return f"`{plain}`"
