import matplotlib.pyplot as plt
import numpy as np
from sklearn.linear_model import LinearRegression


def features(rows):
    x = np.ravel(rows)
    # Press Run and study the figure. Then add the column that it suggests.
    return np.column_stack([x])


def predict(train_X, train_y, test_X):
    model = LinearRegression().fit(features(train_X), train_y)

    plt.scatter(np.ravel(train_X), train_y - model.predict(features(train_X)))
    plt.xlabel("x")
    plt.ylabel("residual")

    return model.predict(features(test_X))
