import numpy as np

RATE = 1e-8
STEPS = 1000


def predict(train_X: np.ndarray, train_y: np.ndarray, test_X: np.ndarray):
    # The annotations above ask for numpy arrays instead of lists.
    X, y = train_X, train_y
    weights, bias = np.zeros(X.shape[1]), y.mean()

    for step in range(STEPS):
        errors = X @ weights + bias - y
        weights -= RATE * 2 * X.T @ errors / len(y)
        bias -= RATE * 2 * errors.mean()
        if step % 100 == 0:
            print(f"step {step:4}  loss {np.mean(errors**2):.6g}")

    # The loss has hardly moved. Compare the sizes of the columns, and of their weights.
    print("weights:", weights)
    return test_X @ weights + bias
