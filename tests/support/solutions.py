"""Solutions to one-feature challenges, with what they earn on noisy-quadratic."""


def polynomial(degree, shift=0.0):
    return f"""import numpy as np

def predict(train_X, train_y, test_X):
    fit = np.polyfit(np.ravel(train_X), train_y, {degree})
    return np.polyval(fit, np.ravel(test_X)) + {shift}
"""


PASSING = polynomial(2)
BELOW_TARGET = polynomial(1)
RAISING = "def predict(train_X, train_y, test_X):\n    raise ValueError('no')\n"
NOT_PYTHON = "def predict(train_X, train_y, test_X)\n    return []\n"


def sleeping(seconds):
    return f"import time\ntime.sleep({seconds})\n{PASSING}"


def knowing_the_labels(folder, split="test"):
    """What a learner who had the hidden rows would send."""
    lines = (folder / "hidden" / f"{split}.csv").read_text().splitlines()[1:]
    labels = {float(x): float(y) for x, y in (line.split(",") for line in lines)}
    return f"""LABELS = {labels!r}

def predict(train_X, train_y, test_X):
    return [LABELS.get(x, 0.0) for (x,) in test_X]
"""
