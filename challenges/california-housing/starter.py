import pandas as pd
from sklearn.linear_model import LinearRegression


def predict(train_X: pd.DataFrame, train_y, test_X: pd.DataFrame):
    # Compare each column's median with its maximum before you choose a model.
    print(train_X.describe().T[["min", "50%", "max"]].round(1))

    model = LinearRegression()
    return model.fit(train_X, train_y).predict(test_X)
