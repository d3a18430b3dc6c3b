"""A parabola with normal noise."""

import numpy as np
import pandas as pd

SIZES = {"train": 30, "test": 15, "final": 500}
NOISE = 0.5


def curve(x):
    return 1 - 0.6 * x + 0.8 * x**2


def generate(seed: int) -> dict[str, pd.DataFrame]:
    rng = np.random.default_rng(seed)
    tables = {}
    for name, count in SIZES.items():
        # One x in each slice of [-3, 3], so that even a small split covers the range.
        x = (-3 + 6 * (rng.permutation(count) + rng.random(count)) / count).round(4)
        y = curve(x) + rng.normal(0, NOISE, count)
        tables[name] = pd.DataFrame({"x": x, "y": y.round(4)})
    grid = np.linspace(-4.5, 4.5, 181)
    tables["truth"] = pd.DataFrame({"x": grid, "y": curve(grid)}).round(4)
    return tables
