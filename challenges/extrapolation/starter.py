from sklearn.ensemble import RandomForestRegressor


def predict(train_X, train_y, test_X):
    model = RandomForestRegressor(n_estimators=30, random_state=0).fit(train_X, train_y)

    # Run will praise this model. Before you submit it, ask it about places it has not been.
    for x in [3, 4, 6, 8]:
        print(f"at x = {x} it predicts {model.predict([[x]])[0]:.2f}")

    return model.predict(test_X)
