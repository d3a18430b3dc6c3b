"""Reads challenge.toml, and says what is wrong with each key."""

import difflib
import itertools
import re
import tomllib
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from pydantic import ValidationError
from pydantic_core import ErrorDetails

from heldout.catalog.config import Config, Source
from heldout.catalog.problems import Problem

CONFIG_FILE = "challenge.toml"
_SCORE_KEYS = ("baseline", "target", "par", "ceiling", "final_target")
_OTHER_NAMES = {"name": "title", "description": "summary", "timeout": "time_limit_seconds"}


@dataclass(frozen=True)
class ConfigFile:
    """`keys` holds what was written, so that the rows can be checked even if a key is wrong."""

    config: Config | None
    keys: dict[str, Any]
    problems: list[Problem]


def parse_config(text: str) -> ConfigFile:
    try:
        keys = tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        found = re.search(r"at line (\d+)", str(error))
        line = int(found[1]) if found else len(text.splitlines())
        return ConfigFile(None, {}, [Problem(CONFIG_FILE, f"Not valid TOML: {error}.", line=line)])

    config, faults = None, []
    try:
        config = Config.model_validate(keys)
    except ValidationError as error:
        faults = [_explain(detail) for detail in error.errors()]
    # Left to itself, validation would take `true` for the number 1.
    faults += [
        (key, f"`{key}` cannot be true or false.")
        for key, value in keys.items()
        if isinstance(value, bool) and key not in dict(faults)
    ]
    faults += _scores_out_of_order({key: keys[key] for key in keys if key not in dict(faults)})
    problems = [Problem(CONFIG_FILE, message, line=line_of(key, text)) for key, message in faults]
    return ConfigFile(None if problems else config, keys, problems)


def _explain(detail: ErrorDetails) -> tuple[str, str]:
    path = [part for part in detail["loc"] if isinstance(part, str)]
    key, shown = path[-1], ".".join(path)
    if detail["type"] == "missing":
        return key, f"The required key `{shown}` is missing."
    if detail["type"] == "extra_forbidden":
        return key, f"Unknown key `{shown}`.{_suggest_key(key, in_source=len(path) > 1)}"
    rule = detail["msg"].replace("a valid tuple", "a list, in [brackets]")
    rule = re.sub("^(Input|String) should", "it should", rule)
    return key, f"`{shown}` is {detail['input']!r:.80}, but {rule}."


def _suggest_key(key: str, in_source: bool) -> str:
    if in_source and key in Config.model_fields:
        return " Move it above the [source] line."
    known = list((Source if in_source else Config).model_fields)
    key = _OTHER_NAMES.get(key.lower(), key.lower())
    close = difflib.get_close_matches(key, known, 1) or [name for name in known if key in name]
    return f" Did you mean `{close[0]}`?" if close else f" The keys are: {', '.join(known)}."


def _scores_out_of_order(keys: dict[str, Any]) -> Iterator[tuple[str, str]]:
    metric = keys.get("metric", "r2")
    sign, direction, perfect = (1, "higher", 1) if metric == "r2" else (-1, "lower", 0)
    scores = {key: float(keys[key]) for key in _SCORE_KEYS if key in keys}
    for key, score in scores.items():
        if sign * score > perfect:
            yield key, f"`{key}` is {score:g}, but no {metric} is {direction} than {perfect}."

    ladder = [key for key in ("baseline", "target", "par", "ceiling") if key in scores]
    for worse, better in [*itertools.pairwise(ladder), ("final_target", "ceiling")]:
        if worse not in scores or better not in scores:
            continue
        gap = sign * (scores[better] - scores[worse])
        if gap < 0 or (gap == 0 and worse == "baseline"):
            pair = f"`{better}` ({scores[better]:g}) must be {direction} than `{worse}`"
            yield better, f"{pair} ({scores[worse]:g}): {direction} is better for {metric}."


def line_of(key: str, text: str) -> int | None:
    found = re.search(rf"^[ \t]*\[*[\"']?{re.escape(key)}[\"']?[ \t]*[=\]]", text, re.MULTILINE)
    return text.count("\n", 0, found.start()) + 1 if found else None
