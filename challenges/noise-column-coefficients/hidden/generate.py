"""x sin x + 2x with heavy noise; six functions of x are mixed in with ten columns of noise."""

import numpy as np
import pandas as pd

SIZES = {"train": 24, "test": 400, "final": 500}
NOISE = 15
COLUMNS = [f"c{number:02}" for number in range(1, 17)]


def generate(seed: int) -> dict[str, pd.DataFrame]:
    rng = np.random.default_rng(seed)
    order = rng.permutation(len(COLUMNS))
    tables = {}
    for name, count in SIZES.items():
        x = rng.uniform(-20, 20, count)
        related = [x, x * np.sin(x), np.sin(x), np.cos(x), x**2, x**3]
        columns = np.column_stack([*related, rng.normal(size=(count, 10))])
        y = x * np.sin(x) + 2 * x + rng.normal(0, NOISE, count)
        tables[name] = pd.DataFrame(columns[:, order], columns=COLUMNS).assign(y=y).round(2)
    return tables
