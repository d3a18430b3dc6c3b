from sklearn.neighbors import KNeighborsRegressor


def predict(train_X, train_y, test_X):
    """Five nearest neighbours on the columns as they come."""
    return KNeighborsRegressor(n_neighbors=5).fit(train_X, train_y).predict(test_X)
