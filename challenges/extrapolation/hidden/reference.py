import numpy as np
from numpy.polynomial import Polynomial

DEGREES = [1, 2, 5]


def outer_error(degree, x, y):
    """Rehearse the real test: fit on the middle of the range, and predict its ends."""
    inner = np.abs(x) < 2.5
    curve = Polynomial.fit(x[inner], y[inner], degree)
    return np.mean((y[~inner] - curve(x[~inner])) ** 2)


def predict(train_X, train_y, test_X):
    x, y = np.ravel(train_X), np.array(train_y)
    errors = {degree: outer_error(degree, x, y) for degree in DEGREES}
    for degree in DEGREES:
        print(f"degree {degree}: MSE on the outer rows {errors[degree]:.1f}")

    # Refit on every row: the outermost ones say the most about what lies beyond.
    best = min(DEGREES, key=errors.get)
    return Polynomial.fit(x, y, best)(np.ravel(test_X))
