"""Seven-day windows of the daily mean temperature at Wheeler Field, Oahu."""

import io
import zipfile

import numpy as np
import pandas as pd

STATION = 22508
WINDOW = 7
HIDDEN_YEAR = 1945
COLUMNS = [f"lag_{lag}" for lag in range(WINDOW, 0, -1)] + ["mean_temp"]


def generate(source: bytes) -> dict[str, pd.DataFrame]:
    with zipfile.ZipFile(io.BytesIO(source)).open("weatherww2/SummaryofWeather.csv") as file:
        weather = pd.read_csv(file, usecols=["STA", "Date", "MeanTemp"])
    days = weather[weather["STA"] == STATION]
    series = days.set_index(pd.to_datetime(days["Date"]))["MeanTemp"].sort_index()
    windows = np.lib.stride_tricks.sliding_window_view(series.to_numpy(), WINDOW + 1)
    table = pd.DataFrame(windows, columns=COLUMNS)
    hidden = series.index[WINDOW:].year == HIDDEN_YEAR
    return {"train": table[~hidden], "test": table[hidden]}
