import numpy as np
from sklearn.linear_model import LinearRegression


def features(rows):
    x = np.ravel(rows)
    side = np.sign(x)
    return np.column_stack(
        [
            side,  # the jump at zero
            side * x**2,  # bends down on the left and up on the right
            np.sin(x),  # the ripple that those two leave in the residuals
        ]
    )


def predict(train_X, train_y, test_X):
    model = LinearRegression().fit(features(train_X), train_y)
    return model.predict(features(test_X))
