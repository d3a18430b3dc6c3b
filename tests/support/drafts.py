"""Small challenge folders for the authoring tests: sound, until a test breaks one part."""

import numpy as np
import pandas as pd
import tomlkit

MEAN = """
def predict(train_X, train_y, test_X):
    return [sum(train_y) / len(train_y)] * len(test_X)
"""
LINE = """
from sklearn.linear_model import LinearRegression

def predict(train_X, train_y, test_X):
    return LinearRegression().fit(train_X, train_y).predict(test_X)
"""
GENERATOR = """
import numpy as np
import pandas as pd

def generate(seed):
    rng = np.random.default_rng(seed)
    tables = {}
    for name in ("train", "test", "final"):
        a, b, noise = rng.normal(size=(3, 300))
        tables[name] = pd.DataFrame({"a": a, "y": 2 * a + 2 * b + noise, "b": b}).round(4)
    return tables
"""


def plane(seed, count=300):
    """Rows on which a line scores about 0.89."""
    a, b, noise = np.random.default_rng(seed).normal(size=(3, count))
    return pd.DataFrame({"a": a, "b": b, "y": 2 * a + 2 * b + noise}).round(4)


def windows(count=600, width=3, decimals=3, memory=0.9):
    """Rolling windows of a series, oldest input first."""
    series = [0.0]
    for shock in np.random.default_rng(0).normal(size=count + width - 1):
        series.append(memory * series[-1] + shock)
    table = np.lib.stride_tricks.sliding_window_view(np.round(series, decimals), width + 1)
    return pd.DataFrame(table, columns=[*(f"lag_{n}" for n in range(width, 0, -1)), "y"])


def write_draft(parent, *, train=None, test=None, final=None, files=(), **keys):
    """A key or a file given as None is left out."""
    folder = parent / "draft"
    (folder / "hidden").mkdir(parents=True)
    train, test = plane(1) if train is None else train, plane(2) if test is None else test
    baseline = 1 - ((test.y - train.y.mean()) ** 2).mean() / (test.y.var(ddof=0) or 1)
    keys = {"title": "Draft", "label": "y", "target": 0.8, "points": 10} | {
        "baseline": round(float(baseline), 4),
        **keys,
    }
    texts = {
        "challenge.toml": tomlkit.dumps({k: v for k, v in keys.items() if v is not None}),
        "starter.py": MEAN,
        "hidden/baseline.py": MEAN,
        "hidden/reference.py": LINE,
        "train.csv": train.to_csv(index=False),
        "hidden/test.csv": test.to_csv(index=False),
        "hidden/final.csv": None if final is None else final.to_csv(index=False),
        **dict(files),
    }
    for name, text in texts.items():
        if text is not None:
            (folder / name).write_text(text)
    return folder


def write_source_draft(parent, source, generator, **keys):
    files = {"train.csv": None, "hidden/test.csv": None, "hidden/generate.py": generator}
    return write_draft(parent, files=files, source={"credit": "A test", **source}, **keys)
