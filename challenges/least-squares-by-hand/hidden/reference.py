def mean(values):
    return sum(values) / len(values)


def covariance(xs, ys):
    mean_x, mean_y = mean(xs), mean(ys)
    return mean([(x - mean_x) * (y - mean_y) for x, y in zip(xs, ys, strict=True)])


def predict(train_X, train_y, test_X):
    loads = [row[0] for row in train_X]
    # A variance is the covariance of a column with itself.
    slope = covariance(loads, train_y) / covariance(loads, loads)
    # The line passes through the point of means.
    intercept = mean(train_y) - slope * mean(loads)
    return [intercept + slope * row[0] for row in test_X]
