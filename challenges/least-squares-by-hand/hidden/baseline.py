def predict(train_X, train_y, test_X):
    """The mean of the training labels, whatever the row."""
    return [sum(train_y) / len(train_y)] * len(test_X)
