import numpy as np


def design(rows):
    """Columns 1, x and x². One function builds them for fitting and for predicting."""
    x = np.ravel(rows)
    return np.column_stack([np.ones_like(x), x, x**2])


def predict(train_X, train_y, test_X):
    # The model bends in x but is linear in its weights, so ordinary least squares fits it.
    weights, *_ = np.linalg.lstsq(design(train_X), train_y)
    return design(test_X) @ weights
