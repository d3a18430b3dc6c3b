import numpy as np


def predict(train_X: np.ndarray, train_y: np.ndarray, test_X: np.ndarray):
    """A thousand steps on unscaled columns, at a rate small enough not to explode."""
    rate, weights, bias = 1e-8, np.zeros(train_X.shape[1]), train_y.mean()
    for _ in range(1000):
        errors = train_X @ weights + bias - train_y
        weights -= rate * 2 * train_X.T @ errors / len(errors)
        bias -= rate * 2 * errors.mean()
    return test_X @ weights + bias
