"""A growing wave on a rising line, without noise."""

import numpy as np
import pandas as pd
from sklearn.model_selection import train_test_split

# This seed gives the textbook rows. Any other moves the points and changes the constants,
# so that neither the textbook's labels nor its formula answer a redrawn copy.
TEXTBOOK_SEED = 42


def generate(seed: int) -> dict[str, pd.DataFrame]:
    rng = np.random.default_rng(seed)
    x = np.linspace(-20, 20, 100)
    wave, slope = 1, 2
    split_seed = TEXTBOOK_SEED
    if seed != TEXTBOOK_SEED:
        split_seed = rng.integers(2**32)
        x[1:-1] += rng.uniform(-0.15, 0.15, 98)
        wave, slope = rng.uniform([1.4, 2.6], [1.9, 3.4])

    def table(x):
        y = wave * x * np.sin(x) + slope * x
        return pd.DataFrame({"x": x, "y": y.round(6)})

    train, test = train_test_split(x, test_size=0.3, random_state=split_seed)
    return {
        "train": table(train),
        "test": table(test),
        "final": table(rng.uniform(-20, 20, 500).round(4)),
        "truth": table(np.linspace(-25, 25, 400).round(4)),
    }
