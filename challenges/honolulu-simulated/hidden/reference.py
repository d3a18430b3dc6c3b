from sklearn.linear_model import LinearRegression


def predict(train_X, train_y, test_X):
    # An autoregression: tomorrow is a weighted sum of the past week. Today gets most of the
    # weight; the older days estimate the season, and pull an unusual day back towards it.
    model = LinearRegression().fit(train_X, train_y)
    print("weights, oldest day first:", model.coef_.round(2))
    return model.predict(test_X)
