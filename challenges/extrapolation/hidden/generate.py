"""A parabola, seen between -4 and 4 and scored further out on both sides."""

import numpy as np
import pandas as pd

NOISE = 1


def curve(x):
    return 3 + 2 * x - 0.7 * x**2


def generate(seed: int) -> dict[str, pd.DataFrame]:
    rng = np.random.default_rng(seed)

    def table(x, noise=NOISE):
        x = x.round(4)
        return pd.DataFrame({"x": x, "y": (curve(x) + rng.normal(0, noise, len(x))).round(3)})

    def outside(count):
        return rng.choice([-1, 1], count) * rng.uniform(4.5, 8, count)

    return {
        "train": table(rng.uniform(-4, 4, 60)),
        "test": table(outside(100)),
        "final": table(outside(500)),
        "truth": table(np.linspace(-9, 9, 181), noise=0),
    }
