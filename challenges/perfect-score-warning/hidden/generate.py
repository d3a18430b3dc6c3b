"""The rising wave, x sin x + 2x, measured with noise."""

import numpy as np
import pandas as pd

SIZES = {"train": 45, "test": 300, "final": 500}
NOISE = 5


def curve(x):
    return x * np.sin(x) + 2 * x


def generate(seed: int) -> dict[str, pd.DataFrame]:
    rng = np.random.default_rng(seed)
    tables = {}
    for name, count in SIZES.items():
        x = rng.uniform(-20, 20, count).round(4)
        y = curve(x) + rng.normal(0, NOISE, count)
        tables[name] = pd.DataFrame({"x": x, "y": y.round(3)})
    grid = np.linspace(-25, 25, 401)
    tables["truth"] = pd.DataFrame({"x": grid, "y": curve(grid)}).round(3)
    return tables
