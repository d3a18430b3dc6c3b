"""Practice on the learner's own computer, by the code that the server practises with."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext

import numpy as np
from pydantic import ValidationError

from heldout.catalog.challenge import Challenge, Sheet
from heldout.catalog.config import Config
from heldout.catalog.row_files import read_rows
from heldout.catalog.rows import Dataset
from heldout.cli.client.folder import RECORD, TRAINING_ROWS, PulledFolder
from heldout.cli.client.output import Document, note
from heldout.cli.client.source import Source
from heldout.errors import InvalidError, NotFoundError
from heldout.grading.local import LocalRunner
from heldout.grading.practice import practise


def practise_here(
    folder: PulledFolder, source: Source, *, folds: bool, keep_stdout_clear: bool
) -> Document:
    """The result has the fields of a run on the site."""
    challenge = _challenge(folder)
    started_in = os.getcwd()
    with _stdout_to_stderr() if keep_stdout_clear else nullcontext():
        report = practise(source.code, challenge, LocalRunner(source.path), folds=folds)
    os.chdir(started_in)  # the code may have moved
    return {"id": None, "status": "done", "points": 0, **report.model_dump(mode="json")}


def _challenge(folder: PulledFolder) -> Challenge:
    try:
        config = Config.model_validate(folder.rules)
    except ValidationError:
        raise InvalidError(f"{folder.path / RECORD} is damaged. Run `heldout pull`.") from None
    path = folder.path / TRAINING_ROWS
    if not path.is_file():
        raise NotFoundError(f"There is no {path}. `heldout pull` fetches it.")
    if not folder.is_as_pulled(TRAINING_ROWS):
        note(f"{path} is not as pulled, so scores may differ from the site's.")
    train = read_rows(path, config.label, config.text_columns)
    no_rows = train.take(np.arange(0))
    return Challenge(folder.slug, Sheet(config=config, starter=""), Dataset(train, no_rows))


@contextmanager
def _stdout_to_stderr() -> Iterator[None]:
    """By descriptor, so that what compiled libraries print goes along."""
    stdout = sys.stdout.fileno()
    original = os.dup(stdout)
    os.dup2(sys.stderr.fileno(), stdout)
    try:
        yield
    finally:
        sys.stdout.flush()
        os.dup2(original, stdout)
        os.close(original)
