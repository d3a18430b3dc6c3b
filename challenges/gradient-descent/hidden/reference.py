import numpy as np

RATE = 0.1
EPOCHS = 100
BATCH_SIZE = 32  # 1 is stochastic descent; the number of rows or more is batch descent


def predict(train_X: np.ndarray, train_y: np.ndarray, test_X: np.ndarray):
    # With every column on one scale the bowl is round, and one rate suits every weight.
    centre, spread = train_X.mean(axis=0), train_X.std(axis=0)
    X = (train_X - centre) / spread

    rng = np.random.default_rng(0)
    weights, bias = np.zeros(X.shape[1]), 0.0
    for epoch in range(EPOCHS):
        rate = RATE * (1 - epoch / EPOCHS)  # shrinking steps let the noise of small batches die out
        order = rng.permutation(len(X))
        for start in range(0, len(X), BATCH_SIZE):
            batch = order[start : start + BATCH_SIZE]
            errors = X[batch] @ weights + bias - train_y[batch]
            weights -= rate * 2 * X[batch].T @ errors / len(batch)
            bias -= rate * 2 * errors.mean()

    # The weights belong to the training rows' scale, so the test rows are put on it too.
    return (test_X - centre) / spread @ weights + bias
