def predict(train_X, train_y, test_X):
    """Each row is a list with one number, [load]. Return one length for each row of test_X."""
    loads = [row[0] for row in train_X]
    mean_x = sum(loads) / len(loads)
    mean_y = sum(train_y) / len(train_y)

    slope = 0.0  # A flat line. Work out the slope from loads and train_y.
    intercept = mean_y - slope * mean_x
    print(f"length = {intercept:.2f} + {slope:.2f} * load")

    return [intercept + slope * row[0] for row in test_X]
