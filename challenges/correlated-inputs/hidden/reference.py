import numpy as np
from sklearn.linear_model import RidgeCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler


def predict(train_X, train_y, test_X):
    # Of all the weights that fit about equally well, ridge takes the smallest, so near copies
    # share a weight instead of fighting over it. Leave-one-out validation picks the penalty.
    # PCA(5) followed by LinearRegression usually comes close, by dropping the weak directions.
    model = make_pipeline(StandardScaler(), RidgeCV(alphas=np.logspace(-2, 3, 20)))
    model.fit(train_X, train_y)
    print(f"alpha: {model[-1].alpha_:.3g}")
    return model.predict(test_X)
