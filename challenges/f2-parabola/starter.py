import numpy as np
from sklearn.linear_model import LinearRegression


def features(rows):
    x = np.ravel(rows)
    # Each entry of this list becomes a column. Which other function of x belongs here?
    return np.column_stack([x])


def predict(train_X, train_y, test_X):
    model = LinearRegression().fit(features(train_X), train_y)
    print("weights:", model.coef_)
    return model.predict(features(test_X))
