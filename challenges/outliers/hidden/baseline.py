import numpy as np


def predict(train_X, train_y, test_X):
    """The least-squares straight line."""
    line = np.polyfit(np.ravel(train_X), train_y, deg=1)
    return np.polyval(line, np.ravel(test_X))
