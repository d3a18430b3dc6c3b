import pandas as pd
from sklearn.linear_model import LinearRegression


def predict(train_X: pd.DataFrame, train_y, test_X: pd.DataFrame):
    # The annotations above ask for data frames, which carry the column names.
    model = LinearRegression().fit(train_X, train_y)

    # Every column gets a weight, deserved or not. Would you trust the top of this table?
    table = pd.DataFrame({"coefficient": model.coef_, "spread": train_X.std()})
    print(table.sort_values("coefficient", key=abs, ascending=False).round(2))

    return model.predict(test_X)
