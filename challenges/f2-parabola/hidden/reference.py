import numpy as np
from sklearn.linear_model import LinearRegression


def features(rows):
    x = np.ravel(rows)
    # x² is the bowl. Fit it alone, and the residuals are a wave of period 2π: that is sin x.
    return np.column_stack([x**2, np.sin(x)])


def predict(train_X, train_y, test_X):
    model = LinearRegression().fit(features(train_X), train_y)
    return model.predict(features(test_X))
