from sklearn.neighbors import KNeighborsRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler


def predict(train_X, train_y, test_X):
    # fit learns each column's mean and spread from the training rows; predict reuses them.
    model = make_pipeline(StandardScaler(), KNeighborsRegressor(n_neighbors=5))
    return model.fit(train_X, train_y).predict(test_X)
