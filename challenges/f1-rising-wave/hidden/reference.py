import numpy as np
from sklearn.linear_model import LinearRegression


def features(rows):
    x = np.ravel(rows)
    # The line's residuals repeat every 2π and grow with |x|: a sine multiplied by x.
    return np.column_stack([x, x * np.sin(x)])


def predict(train_X, train_y, test_X):
    model = LinearRegression().fit(features(train_X), train_y)
    return model.predict(features(test_X))
