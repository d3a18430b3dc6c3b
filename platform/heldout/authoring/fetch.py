"""Builds the rows of a challenge with a `[source]` into the data folder."""

import hashlib
import json
import tempfile
from pathlib import Path

from filelock import FileLock

from heldout.authoring.generator import generate_rows
from heldout.authoring.sources import find_source
from heldout.catalog.challenge import Sheet
from heldout.catalog.folder import read_folder, write_dataset
from heldout.catalog.row_files import ROW_FILES
from heldout.errors import UnavailableError
from heldout.grading.runner import Runner

_STAMP = "built-from"


def fetched_rows_folder(data: Path, slug: str) -> Path:
    return data / "fetched" / slug


def needs_fetching(folder: Path, data: Path) -> bool:
    """Whether the rows come from a source and are missing or out of date."""
    return _is_stale(_read_sheet(folder), folder, data)


def fetch_rows(
    folder: Path, data: Path, runner: Runner, *, sources: Path | None, download: bool
) -> bool:
    """Bring the rows up to date. False when the source is not there and `download` is off."""
    sheet = _read_sheet(folder)
    if sheet.config.source is None or not _is_stale(sheet, folder, data):
        return True
    rows = fetched_rows_folder(data, folder.resolve().name)
    try:
        content = find_source(sheet.config.source, data, sources, download)
        if content is None:
            return False
        rows.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(rows.parent / f".{rows.name}.lock"):
            if _is_stale(sheet, folder, data):
                _build(sheet, content, rows, runner)
    except OSError as error:
        raise UnavailableError(f"Cannot use {error.filename or rows}: {error.strerror}.") from error
    return True


def _read_sheet(folder: Path) -> Sheet:
    return read_folder(folder, rows=False).challenge().sheet


def _build(sheet: Sheet, source: bytes, rows: Path, runner: Runner) -> None:
    dataset = generate_rows(sheet, source, runner)
    with tempfile.TemporaryDirectory(dir=rows.parent, prefix=".") as scratch:
        staged = Path(scratch, "new")
        write_dataset(dataset, sheet.config.label, staged)
        (staged / _STAMP).write_text(_recipe(sheet))
        if rows.exists():
            rows.rename(Path(scratch, "old"))
        staged.rename(rows)


def _is_stale(sheet: Sheet, folder: Path, data: Path) -> bool:
    if sheet.config.source is None or (folder / ROW_FILES["train"]).exists():
        return False
    rows = fetched_rows_folder(data, folder.resolve().name)
    files = (rows / _STAMP, rows / ROW_FILES["train"], rows / ROW_FILES["test"])
    return not all(path.is_file() for path in files) or files[0].read_text() != _recipe(sheet)


def _recipe(sheet: Sheet) -> str:
    """The hash of all that decides the rows."""
    assert sheet.config.source is not None
    parts = sheet.generator, sheet.config.source.sha256, sheet.config.label
    return hashlib.sha256(json.dumps(parts).encode()).hexdigest()
