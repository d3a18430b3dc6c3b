import numpy as np
from sklearn.linear_model import LassoCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import PolynomialFeatures, StandardScaler


def features(rows):
    x = np.ravel(rows)
    return np.column_stack([x, np.sin(x), np.cos(x), x**2, x**3])


def predict(train_X, train_y, test_X):
    model = make_pipeline(
        StandardScaler(),
        PolynomialFeatures(3, include_bias=False),
        StandardScaler(),  # so that the penalty treats every product alike
        LassoCV(alphas=30, eps=0.01, max_iter=20_000),  # tries 30 penalties by cross-validation
    )
    model.fit(features(train_X), train_y)
    weights = model[-1].coef_
    print(f"kept {np.count_nonzero(weights)} of {len(weights)} columns")
    return model.predict(features(test_X))
