import numpy as np
from sklearn.linear_model import LinearRegression


def make_model():
    return LinearRegression()  # Replace this with something steadier.


def predict(train_X: np.ndarray, train_y: np.ndarray, test_X: np.ndarray):
    # Two fits on nearly the same rows ought to make nearly the same predictions.
    one = make_model().fit(train_X[4:], train_y[4:]).predict(test_X)
    other = make_model().fit(train_X[:-4], train_y[:-4]).predict(test_X)
    print(f"the two fits disagree by {np.abs(one - other).mean():.2f} on average")
    print(f"the labels' standard deviation is {train_y.std():.2f}")

    return make_model().fit(train_X, train_y).predict(test_X)
