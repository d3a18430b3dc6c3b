def predict(train_X, train_y, test_X):
    """Each row is seven daily temperatures, oldest first. Predict the eighth day."""
    # Tomorrow = today. It uses one column of seven, and learns nothing from the training rows.
    return [row[-1] for row in test_X]
