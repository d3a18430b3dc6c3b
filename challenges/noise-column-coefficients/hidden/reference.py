import pandas as pd
from sklearn.linear_model import LassoCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler


def predict(train_X: pd.DataFrame, train_y, test_X: pd.DataFrame):
    # Scaling makes a unit of weight cost the same in every column. The lasso then drops those
    # that do not repay it, and cross-validation sets the price.
    model = make_pipeline(StandardScaler(), LassoCV(alphas=30, eps=0.01, max_iter=20_000))
    model.fit(train_X, train_y)

    weights = pd.Series(model[-1].coef_, index=train_X.columns)
    print(weights[weights != 0].round(1).to_string())

    return model.predict(test_X)
