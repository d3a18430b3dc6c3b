def predict(train_X, train_y, test_X):
    """Persistence: tomorrow will be like today."""
    return [row[-1] for row in test_X]
