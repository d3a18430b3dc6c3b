"""A spring that stretches in proportion to its load, read from an unsteady ruler."""

import numpy as np
import pandas as pd

SIZES = {"train": 40, "test": 60, "final": 500}
NOISE = 1.2


def generate(seed: int) -> dict[str, pd.DataFrame]:
    rng = np.random.default_rng(seed)
    at_rest, stretch = rng.uniform(18, 26), rng.uniform(1.8, 2.4)

    def table(load, noise):
        length = at_rest + stretch * load + rng.normal(0, noise, len(load))
        return pd.DataFrame({"load_kg": load, "length_cm": length}).round(2)

    tables = {name: table(rng.uniform(1, 9, n).round(2), NOISE) for name, n in SIZES.items()}
    return tables | {"truth": table(np.linspace(0, 11, 45), 0)}
