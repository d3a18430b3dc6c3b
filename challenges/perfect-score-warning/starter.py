import numpy as np
from sklearn.linear_model import LinearRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import PolynomialFeatures, StandardScaler


def features(rows):
    x = np.ravel(rows)
    return np.column_stack([x, np.sin(x), np.cos(x), x**2, x**3])


def predict(train_X, train_y, test_X):
    model = make_pipeline(
        StandardScaler(),
        PolynomialFeatures(3, include_bias=False),
        LinearRegression(),  # nothing here discourages a huge weight
    )
    model.fit(features(train_X), train_y)
    print(f"largest weight: {np.abs(model[-1].coef_).max():,.0f}")
    return model.predict(features(test_X))
