import numpy as np
from sklearn.neighbors import KNeighborsRegressor


def predict(train_X, train_y, test_X):
    """Each row is [east_m, north_km]."""
    print("spread of each column:", np.std(train_X, axis=0).round(1).tolist())

    # Which of the two columns decides who the neighbours are?
    model = KNeighborsRegressor(n_neighbors=5)
    return model.fit(train_X, train_y).predict(test_X)
