"""Loads a challenge folder, reporting every problem in one run."""

import os
import re
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from heldout.catalog.challenge import Challenge, Sheet
from heldout.catalog.config import Config
from heldout.catalog.config_file import CONFIG_FILE, parse_config
from heldout.catalog.problems import BrokenChallengeError, Problem
from heldout.catalog.row_files import (
    ROW_FILES,
    read_dataset,
    read_rows,
    rows_to_csv,
    write_dataset,
)
from heldout.catalog.rows import Dataset
from heldout.errors import ConflictError, InvalidError, NotFoundError, UnavailableError

__all__ = [
    "check_slug",
    "check_unused",
    "load_challenge",
    "read_folder",
    "read_rows",
    "rows_to_csv",
    "staged_folder",
    "write_dataset",
]

MAX_SLUG_LENGTH = 64
MAX_TEXT_BYTES = 256 * 1024

# By field of `Sheet`.
SHEET_FILES = {
    "starter": "starter.py",
    "statement": "statement.md",
    "reference": "hidden/reference.py",
    "baseline": "hidden/baseline.py",
    "generator": "hidden/generate.py",
}
_KNOWN_FILES = (CONFIG_FILE, *SHEET_FILES.values(), *ROW_FILES.values())


def check_slug(slug: str) -> None:
    """A slug is part of addresses, commands and folder names."""
    if len(slug) > MAX_SLUG_LENGTH or not re.fullmatch("[a-z0-9][a-z0-9_-]*", slug):
        tidy = "-".join(re.findall("[a-z0-9]+", slug.lower()))[:MAX_SLUG_LENGTH].strip("-")
        raise InvalidError(
            f"The folder's name, {slug!r}, becomes the challenge's address, so it must be at most "
            f"{MAX_SLUG_LENGTH} lower-case letters, digits, hyphens or underscores, starting with "
            f"a letter or digit. Name it {tidy or 'house-prices'!r}, for example."
        )


@dataclass(frozen=True)
class Contents:
    """As much of a folder as could be read, and all that is wrong with it."""

    slug: str
    keys: dict[str, Any]  # as written in challenge.toml
    config: Config | None
    texts: dict[str, str]  # by field of `Sheet`
    dataset: Dataset | None
    problems: list[Problem]

    def challenge(self) -> Challenge:
        """Raises BrokenChallengeError if any problem is an error."""
        if self.config is None or any(problem.severity == "error" for problem in self.problems):
            raise BrokenChallengeError(self.slug, self.problems)
        return Challenge(self.slug, Sheet(config=self.config, **self.texts), self.dataset)


def load_challenge(folder: Path, fetched_rows: Path | None = None) -> Challenge:
    """The challenge, or BrokenChallengeError.

    A challenge with a `[source]` and no train.csv takes its rows from `fetched_rows`, if any.
    """
    return read_folder(folder, fetched_rows).challenge()


def read_folder(folder: Path, fetched_rows: Path | None = None, *, rows: bool = True) -> Contents:
    """Raises only if there is no such folder. Without `rows`, no table is looked for."""
    if not folder.is_dir():
        raise NotFoundError(f"There is no folder {folder}.")
    slug = folder.resolve().name if folder.name in ("", "..") else folder.name
    problems: list[Problem] = []
    try:
        check_slug(slug)
    except InvalidError as error:
        problems.append(Problem(".", str(error)))

    texts = {}
    for name, path in _locate(folder, [CONFIG_FILE, *SHEET_FILES.values()], problems).items():
        try:
            texts[name] = _read_text(path)
        except InvalidError as error:
            problems.append(Problem(name, str(error)))
    parsed = parse_config(texts[CONFIG_FILE]) if CONFIG_FILE in texts else None
    keys = parsed.keys if parsed else {}
    problems += parsed.problems if parsed else []

    rows_folder: Path | None = folder
    if "source" in keys and not (folder / ROW_FILES["train"]).exists():
        fetched = fetched_rows is not None and (fetched_rows / ROW_FILES["train"]).exists()
        rows_folder = fetched_rows if fetched else None
    dataset = None
    if rows and rows_folder is not None:
        files = _locate(rows_folder, list(ROW_FILES.values()), problems)
        dataset = read_dataset(files, keys, problems)
    problems += _misplaced_files(folder)

    sheet = {field: texts[name] for field, name in SHEET_FILES.items() if name in texts}
    return Contents(slug, keys, parsed.config if parsed else None, sheet, dataset, problems)


def check_unused(destination: Path) -> None:
    if os.path.lexists(destination):
        raise ConflictError(f"{destination} is already there. Name a new folder.")


@contextmanager
def staged_folder(destination: Path) -> Iterator[Path]:
    """An empty folder to fill, which becomes `destination` whole or not at all."""
    try:
        destination.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=destination.parent, prefix=".") as scratch:
            staged = Path(scratch, destination.name)
            staged.mkdir()
            yield staged
            check_unused(destination)
            staged.rename(destination)
    except OSError as error:
        raise UnavailableError(f"Cannot write {destination}: {error.strerror}.") from error


def _locate(folder: Path, names: list[str], problems: list[Problem]) -> dict[str, Path]:
    """Those of the files that are there and safe to read."""
    required = (CONFIG_FILE, SHEET_FILES["starter"], ROW_FILES["train"], ROW_FILES["test"])
    found = {}
    for name in names:
        path = folder / name
        steps = [Path(name), *Path(name).parents[:-1]]
        try:
            # A link could publish any file that the server can read.
            if link := next((step for step in steps if (folder / step).is_symlink()), None):
                problem = Problem(link.as_posix(), "This is a link. Put a real copy here.")
                problems += [] if problem in problems else [problem]
            elif path.is_file():
                found[name] = path
            elif path.exists():
                problems.append(Problem(name, "This must be an ordinary file."))
            elif name in required:
                problems.append(Problem(name, "This required file is missing."))
        except OSError as error:
            problems.append(Problem(name, f"Cannot be read: {error.strerror}."))
    return found


def _read_text(path: Path) -> str:
    try:
        if path.stat().st_size > MAX_TEXT_BYTES:
            raise InvalidError(f"This file is over the limit of {MAX_TEXT_BYTES // 1024} KB.")
        text = path.read_text(encoding="utf-8-sig")
    except OSError as error:
        raise InvalidError(f"Cannot be read: {error.strerror}.") from error
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise InvalidError(f"Line {line} is not UTF-8 text. Save the file as UTF-8.") from error
    if "\0" in text:
        raise InvalidError("This is not UTF-8 text. Save the file as UTF-8.")
    return text


def _misplaced_files(folder: Path) -> list[Problem]:
    """Files that were surely meant as one of ours, and would be ignored in silence."""
    proper = {Path(name).name: name for name in _KNOWN_FILES}
    problems = []
    for path in sorted([*folder.glob("*"), *folder.glob("[Hh]idden/*")]):
        name = path.relative_to(folder).as_posix()
        meant = proper.get(path.name.lower().removesuffix(".txt"), name)
        if meant != name:
            problems.append(Problem(name, f"This file is ignored. Is it {meant}?", "warning"))
    return problems
