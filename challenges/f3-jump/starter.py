import numpy as np
from sklearn.linear_model import LinearRegression


def features(rows):
    x = np.ravel(rows)
    # All three columns are smooth, so any weighted sum of them is smooth too. The data is not.
    return np.column_stack([x, x**2, x**3])


def predict(train_X, train_y, test_X):
    model = LinearRegression().fit(features(train_X), train_y)
    return model.predict(features(test_X))
