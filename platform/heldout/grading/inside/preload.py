"""Imported once by the sandbox's template, so that no run pays for imports or first calls."""

import gc
import importlib
import json
import sys
import warnings

import numpy as np

from heldout.grading.inside.confined import serve
from heldout.grading.inside.wire import Request

_MODULES = (
    "heldout.grading.inside.mistakes",
    "scipy.interpolate",
    "scipy.optimize",
    "scipy.stats",
    "sklearn.compose",
    "sklearn.decomposition",
    "sklearn.ensemble",
    "sklearn.feature_selection",
    "sklearn.impute",
    "sklearn.linear_model",
    "sklearn.metrics",
    "sklearn.model_selection",
    "sklearn.neighbors",
    "sklearn.neural_network",
    "sklearn.pipeline",
    "sklearn.preprocessing",
    "sklearn.svm",
    "sklearn.tree",
)

# A solution that takes the paths on which libraries import, compile or look things up lazily.
_TOUR = """
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from sklearn.linear_model import LinearRegression, RidgeCV
from sklearn.neighbors import KNeighborsRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import PolynomialFeatures, StandardScaler
from sklearn.tree import DecisionTreeRegressor

def predict(train_X: pd.DataFrame, train_y, test_X: np.ndarray):
    str(train_X), str(test_X)
    rows = train_X.to_numpy().tolist()
    for model in (LinearRegression(), RidgeCV(), DecisionTreeRegressor(), KNeighborsRegressor()):
        pipeline = make_pipeline(PolynomialFeatures(), StandardScaler(), model)
        pipeline.fit(rows, train_y).score(rows, train_y)
    np.polynomial.Polynomial.fit(test_X[:, 0], train_y, 2)
    plt.scatter(test_X[:, 0], train_y)
    plt.plot(test_X[:, 0], train_y)
    return np.polyval(np.polyfit(test_X[:, 0], train_y, 2), test_X[:, 0]).tolist()
"""

# What most short solutions have in common.
_TYPICAL = """
import numpy as np
from sklearn.linear_model import LinearRegression, Ridge
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import PolynomialFeatures, StandardScaler

def predict(train_X, train_y, test_X):
    xs = [row[0] for row in train_X]
    np.polyval(np.polyfit(xs, train_y, 2), np.ravel(test_X))
    make_pipeline(StandardScaler(), Ridge()).fit(train_X, train_y)
    model = make_pipeline(PolynomialFeatures(), LinearRegression())
    return model.fit(train_X, train_y).predict(test_X)
"""


def _call(code: str) -> None:
    request = Request(
        code=code, columns=("x",), label="y", train_words=[], test_words=[], draw_figures=True
    )
    buffers = [np.arange(8.0).data for _ in range(3)]
    with warnings.catch_warnings():
        serve([memoryview(json.dumps(request).encode()), *buffers])
    del sys.modules["solution"]


def rehearse() -> None:
    """The sandbox calls this, to learn which pages its spares should copy ahead of need."""
    _call(_TYPICAL)


for _module in _MODULES:
    importlib.import_module(_module)
_call(_TOUR)
gc.collect()
# Python specialises a function once it has been called eight times.
for _ in range(9):
    rehearse()
