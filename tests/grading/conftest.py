from textwrap import dedent

import numpy as np
import pytest

from heldout.catalog.challenge import Challenge, Sheet
from heldout.catalog.config import Config
from heldout.catalog.folder import load_challenge
from heldout.catalog.rows import Dataset, Rows
from support.places import ROOT


@pytest.fixture(scope="session")
def quadratic():
    return load_challenge(ROOT / "challenges" / "noisy-quadratic")


@pytest.fixture(scope="session")
def tuned():
    """A challenge with some keys changed."""

    def tune(challenge, **keys):
        sheet = challenge.sheet.model_copy(
            update={"config": challenge.config.model_copy(update=keys)}
        )
        return Challenge(challenge.slug, sheet, challenge.dataset)

    return tune


@pytest.fixture(scope="session")
def made():
    """A challenge from arrays, whose last `hidden` rows are the test rows."""

    def make(features, labels, hidden=20, words=None, **keys):
        features = np.asarray(features, dtype=float).reshape(len(labels), -1)
        columns = tuple(f"x{index}" for index in range(features.shape[1]))
        rows = Rows(columns, features, np.asarray(labels, dtype=float), words or {})
        train, test = np.split(np.arange(len(rows)), [len(rows) - hidden])
        required = {"title": "Made", "label": "y", "target": 0.9, "baseline": 0, "points": 10}
        sheet = Sheet(config=Config(**required | keys), starter="")
        return Challenge("made", sheet, Dataset(rows.take(train), rows.take(test)))

    return make


@pytest.fixture(scope="session")
def solution():
    """Code whose predict has this body, starting on line 3."""

    def write(body, parameters="train_X, train_y, test_X"):
        lines = "".join(f"    {line}\n" for line in dedent(body).strip().splitlines())
        return f"import os, sys, numpy as np, pandas as pd\ndef predict({parameters}):\n{lines}"

    return write


@pytest.fixture(scope="session")
def polynomial(solution):
    fit = "return np.polyval(np.polyfit(np.ravel(train_X), train_y, {}), np.ravel(test_X))"
    return lambda degree, first="pass": solution(f"{dedent(first).strip()}\n{fit.format(degree)}")
