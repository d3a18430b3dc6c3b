from sklearn.linear_model import QuantileRegressor


def predict(train_X, train_y, test_X):
    # The 0.5 quantile is the median, so this line minimises absolute error: a late delivery
    # counts as one point above the line, however late it is. alpha=0 turns the penalty off.
    model = QuantileRegressor(quantile=0.5, alpha=0)
    return model.fit(train_X, train_y).predict(test_X)
