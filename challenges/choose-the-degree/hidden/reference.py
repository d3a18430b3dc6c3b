import numpy as np
from numpy.polynomial import Polynomial

DEGREES = [1, 2, 5, 12]


def validation_error(degree, x, y):
    """Leave-one-out: predict each row from a fit on all the others."""
    errors = []
    for row in range(len(x)):
        curve = Polynomial.fit(np.delete(x, row), np.delete(y, row), degree)
        errors.append(y[row] - curve(x[row]))
    return np.mean(np.square(errors))


def predict(train_X, train_y, test_X):
    x, y = np.ravel(train_X), np.array(train_y)
    errors = {degree: validation_error(degree, x, y) for degree in DEGREES}
    for degree in DEGREES:
        training = np.mean((y - Polynomial.fit(x, y, degree)(x)) ** 2)
        print(f"degree {degree:2}: training MSE {training:.2f}, validation {errors[degree]:.2f}")

    # Validation only chooses the degree. The model itself is fitted on every row.
    best = min(DEGREES, key=errors.get)
    return Polynomial.fit(x, y, best)(np.ravel(test_X))
