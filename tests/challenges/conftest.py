import functools

import numpy as np
import pytest

from heldout.authoring.fetch import fetch_rows, fetched_rows_folder
from heldout.authoring.generator import generate_rows
from heldout.catalog.challenge import Challenge
from heldout.catalog.folder import load_challenge
from heldout.grading.practice import practise
from heldout.grading.submit import grade
from support.places import ROOT

FOLDER = ROOT / "challenges"

MODEL_SOLUTION = """
import numpy as np
from sklearn.decomposition import PCA
from sklearn.ensemble import HistGradientBoostingRegressor, RandomForestRegressor
from sklearn.feature_selection import SelectKBest, f_regression
from sklearn.linear_model import (
    HuberRegressor, LassoCV, LinearRegression, QuantileRegressor, RidgeCV,
)
from sklearn.neighbors import KNeighborsRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, PolynomialFeatures, StandardScaler
from sklearn.svm import SVR
from sklearn.tree import DecisionTreeRegressor

def polynomial(degree):
    return make_pipeline(StandardScaler(), PolynomialFeatures(degree), LinearRegression())

def columns(build):
    return FunctionTransformer(lambda X: np.column_stack(build(X[:, 0])))

def predict(train_X: np.ndarray, train_y: np.ndarray, test_X: np.ndarray):
    return make_pipeline({steps}).fit(train_X, train_y).predict(test_X)
"""


def pytest_generate_tests(metafunc):
    slugs = sorted(path.parent.name for path in FOLDER.glob("*/challenge.toml"))
    if "slug" in metafunc.fixturenames:
        metafunc.parametrize("slug", slugs)
    if "generated_slug" in metafunc.fixturenames:
        generated = [slug for slug in slugs if (FOLDER / slug / "train.csv").exists()]
        metafunc.parametrize("generated_slug", generated)


class Lesson:
    """A challenge, and what a learner can do with it."""

    def __init__(self, challenge, sandbox, fetched_rows=None):
        self.challenge, self.sandbox, self.fetched_rows = challenge, sandbox, fetched_rows
        self.sheet, self.config, self.rows = challenge.sheet, challenge.config, challenge.rows

    def submit(self, code):
        return grade(code, self.challenge, self.sandbox)

    def run(self, code):
        return practise(code, self.challenge, self.sandbox)

    def model(self, steps):
        """The solution that fits a scikit-learn pipeline of these steps."""
        return MODEL_SOLUTION.format(steps=steps)

    def score(self, steps):
        result = self.submit(self.model(steps))
        assert result.score is not None, result.message
        return result.score

    def verdicts(self, code):
        """The distinct verdicts of Run and Submit."""
        return {self.run(code).verdict, self.submit(code).verdict}

    def true_curve(self, rows):
        truth = self.rows.truth
        return np.interp(rows.features[:, 0], truth.features[:, 0], truth.labels)

    def with_rows(self, dataset):
        return Lesson(Challenge(self.challenge.slug, self.sheet, dataset), self.sandbox)

    def drawn(self, seed):
        return self.with_rows(generate_rows(self.sheet, seed, self.sandbox))


@pytest.fixture(scope="session")
def lesson(sandbox, tmp_path_factory, request):
    """Looks a bundled challenge up by its slug, building its rows if they come from a source."""
    data = tmp_path_factory.mktemp("course")

    @functools.cache
    def load(slug):
        folder, rows = FOLDER / slug, fetched_rows_folder(data, slug)
        if not (folder / "train.csv").exists():
            sources = request.getfixturevalue("shared_data") / "sources"
            assert fetch_rows(folder, data, sandbox, sources=sources, download=False)
        return Lesson(load_challenge(folder, rows), sandbox, rows)

    return load
