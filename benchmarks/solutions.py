"""The code that is submitted."""

import itertools

PURE = """
def predict(train_X, train_y, test_X):
    rows = [[1.0, x, x * x] for x, in train_X]
    system = [
        [sum(row[i] * row[j] for row in rows) for j in range(3)]
        + [sum(row[i] * y for row, y in zip(rows, train_y))]
        for i in range(3)
    ]
    for i in range(3):
        pivot = [cell / system[i][i] for cell in system[i]]
        system = [[a - row[i] * b for a, b in zip(row, pivot)] for row in system]
        system[i] = pivot
    a, b, c = (row[3] for row in system)
    return [a + b * x + c * x * x for x, in test_X]
"""

NUMPY = """
import numpy as np

def predict(train_X, train_y, test_X):
    return np.polyval(np.polyfit(np.ravel(train_X), train_y, 2), np.ravel(test_X))
"""

SCIKIT_LEARN = """
from sklearn.linear_model import LinearRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import PolynomialFeatures

def predict(train_X, train_y, test_X):
    model = make_pipeline(PolynomialFeatures(2), LinearRegression())
    return model.fit(train_X, train_y).predict(test_X)
"""

LINEAR = """
from sklearn.linear_model import LinearRegression

def predict(train_X, train_y, test_X):
    return LinearRegression().fit(train_X, train_y).predict(test_X)
"""

LINEAR_ON_ARRAYS = """
import numpy as np
from sklearn.linear_model import LinearRegression

def predict(train_X: np.ndarray, train_y: np.ndarray, test_X: np.ndarray):
    return LinearRegression().fit(train_X, train_y).predict(test_X)
"""

_numbers = itertools.count()


def varied(code):
    """Code that was never sent before, so that no cache can answer."""
    return f"{code}\nATTEMPT = {next(_numbers)}\n"
