def predict(train_X, train_y, test_X):
    """Return one prediction for each row of test_X. A row is a list with one number: [x]."""
    mean = sum(train_y) / len(train_y)

    # This ignores x. Press Run, look at the residuals, then fit a shape that follows the points.
    return [mean for row in test_X]
