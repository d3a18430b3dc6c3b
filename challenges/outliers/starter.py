import numpy as np
from sklearn.linear_model import LinearRegression


def predict(train_X, train_y, test_X):
    # This minimises squared error, and the challenge is scored by absolute error.
    model = LinearRegression().fit(train_X, train_y)

    residuals = np.array(train_y) - model.predict(train_X)
    print(f"{np.mean(residuals < 0):.0%} of the deliveries arrive before the predicted time")

    return model.predict(test_X)
