"""Thirty columns that mostly repeat a few underlying signals; the first five drive y."""

import numpy as np
import pandas as pd
from sklearn.datasets import make_low_rank_matrix
from sklearn.preprocessing import scale

SIZES = {"train": 40, "test": 300, "final": 500}
COLUMNS = [f"s{number:02}" for number in range(1, 31)]
SIGNAL, NOISE = 2, 1  # standard deviations


def generate(seed: int) -> dict[str, pd.DataFrame]:
    rng = np.random.default_rng(seed)
    count = sum(SIZES.values())
    readings = make_low_rank_matrix(
        count, len(COLUMNS), effective_rank=5, tail_strength=0.02, random_state=rng.integers(2**32)
    )
    readings = scale(readings).round(3)
    y = SIGNAL * scale(readings[:, :5] @ rng.normal(size=5)) + rng.normal(0, NOISE, count)
    table = pd.DataFrame(readings, columns=COLUMNS).assign(y=y.round(3))
    ends = np.cumsum(list(SIZES.values()))
    return {name: table[end - SIZES[name] : end] for name, end in zip(SIZES, ends, strict=True)}
