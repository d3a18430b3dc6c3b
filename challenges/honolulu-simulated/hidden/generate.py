"""Simulated daily temperatures, with the season and the memory of a station on Oahu."""

import numpy as np
import pandas as pd
from scipy.signal import lfilter

WINDOW = 7
SIZES = {"train": 1820, "test": 730, "final": 730}
COLUMNS = [f"lag_{lag}" for lag in range(WINDOW, 0, -1)] + ["mean_temp"]
# Each day's departure from the season carries over these shares of the three days before.
# They give autocorrelations of 0.63, 0.47 and 0.36 at lags 1, 2 and 3.
MEMORY = np.array([0.548, 0.098, 0.041])
SHOCK = 0.832  # makes the departures' standard deviation 1.08 °C
WARM_UP = 100


def temperatures(rng, days):
    angle = 2 * np.pi * np.arange(days) / 365.25
    season = 22.30 - 1.50 * np.cos(angle) - 1.37 * np.sin(angle)
    departure = lfilter([1], [1, *-MEMORY], rng.normal(0, SHOCK, WARM_UP + days))
    return (season + departure[WARM_UP:]).round(2)


def generate(seed: int) -> dict[str, pd.DataFrame]:
    series = temperatures(np.random.default_rng(seed), WINDOW + sum(SIZES.values()))
    windows = np.lib.stride_tricks.sliding_window_view(series, WINDOW + 1)
    parts = np.split(windows, np.cumsum(list(SIZES.values()))[:-1])
    return {
        name: pd.DataFrame(part, columns=COLUMNS) for name, part in zip(SIZES, parts, strict=True)
    }
