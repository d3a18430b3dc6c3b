"""Simulated delivery times: linear in distance, but some are held up for a long time."""

import numpy as np
import pandas as pd

SIZES = {"train": 160, "test": 600, "final": 800}
NOISE = 2
DELAYED_SHARE = 0.15


def generate(seed: int) -> dict[str, pd.DataFrame]:
    rng = np.random.default_rng(seed)
    pickup, pace = rng.uniform(8, 14), rng.uniform(3.5, 4.5)
    tables = {}
    for name, count in SIZES.items():
        distance = rng.uniform(1, 20, count).round(3)
        # The same share in every split, so that their scores can be compared.
        delayed = rng.permutation(count) < DELAYED_SHARE * count
        delay = delayed * rng.uniform(40, 80, count)
        minutes = pickup + pace * distance + rng.normal(0, NOISE, count) + delay
        tables[name] = pd.DataFrame({"distance_km": distance, "minutes": minutes.round(1)})
    grid = np.linspace(0, 25, 51)
    tables["truth"] = pd.DataFrame({"distance_km": grid, "minutes": pickup + pace * grid}).round(2)
    return tables
