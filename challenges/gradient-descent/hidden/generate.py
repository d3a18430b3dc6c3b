"""Simulated rents, linear in four columns of very different sizes."""

import numpy as np
import pandas as pd

SIZES = {"train": 180, "test": 300, "final": 500}
NOISE = 60


def generate(seed: int) -> dict[str, pd.DataFrame]:
    rng = np.random.default_rng(seed)
    weights = np.array([-0.06, 6.0, -3.0, 400.0]) * rng.uniform(0.85, 1.15, 4)
    tables = {}
    for name, count in SIZES.items():
        flats = pd.DataFrame(
            {
                "to_centre_m": rng.integers(200, 9000, count),
                "area_m2": rng.integers(25, 130, count),
                "age_years": rng.integers(0, 80, count),
                "condition": rng.random(count).round(2),
            }
        )
        rent = 900 + flats.to_numpy() @ weights + rng.normal(0, NOISE, count)
        tables[name] = flats.assign(rent=rent.round())
    return tables
