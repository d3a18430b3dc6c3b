from sklearn.ensemble import RandomForestRegressor


def predict(train_X, train_y, test_X):
    """A forest, which stays flat beyond its training rows."""
    model = RandomForestRegressor(n_estimators=30, random_state=0)
    return model.fit(train_X, train_y).predict(test_X)
