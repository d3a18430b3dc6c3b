"""A few noisy points from a parabola."""

import numpy as np
import pandas as pd

SIZES = {"train": 20, "test": 100, "final": 500}
NOISE = 2


def curve(x):
    return 3 + 2 * x - 0.7 * x**2


def generate(seed: int) -> dict[str, pd.DataFrame]:
    rng = np.random.default_rng(seed)
    tables = {}
    for name, count in SIZES.items():
        x = rng.uniform(-4, 4, count).round(4)
        y = curve(x) + rng.normal(0, NOISE, count)
        tables[name] = pd.DataFrame({"x": x, "y": y.round(3)})
    grid = np.linspace(-6, 6, 121)
    tables["truth"] = pd.DataFrame({"x": grid, "y": curve(grid)}).round(3)
    return tables
