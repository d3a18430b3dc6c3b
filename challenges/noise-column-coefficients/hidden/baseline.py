from sklearn.linear_model import LinearRegression


def predict(train_X, train_y, test_X):
    """Ordinary least squares on every column."""
    return LinearRegression().fit(train_X, train_y).predict(test_X)
