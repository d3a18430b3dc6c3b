from sklearn.ensemble import HistGradientBoostingRegressor


def predict(train_X, train_y, test_X):
    # A hundred small trees, each correcting those before it. Trees only compare values within a
    # column, so units and long tails do no harm, and splits on latitude and longitude draw a map.
    model = HistGradientBoostingRegressor(random_state=0)
    return model.fit(train_X, train_y).predict(test_X)
