"""A simulated survey of rolling ground, with one coordinate in metres and one in kilometres."""

import numpy as np
import pandas as pd

SIZES = {"train": 180, "test": 300, "final": 500}
NOISE = 6


def generate(seed: int) -> dict[str, pd.DataFrame]:
    rng = np.random.default_rng(seed)
    phases = rng.uniform(0, 2 * np.pi, 3)
    tables = {}
    for name, count in SIZES.items():
        east, north = rng.uniform(0, 5, (2, count))
        waves = np.sin(np.column_stack([1.3 * east, 1.3 * north, east + north]) + phases)
        height = 300 + waves @ [50, 55, 25] + rng.normal(0, NOISE, count)
        tables[name] = pd.DataFrame(
            {
                "east_m": (1000 * east).round(),
                "north_km": north.round(3),
                "height_m": height.round(1),
            }
        )
    return tables
