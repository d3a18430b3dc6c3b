"""The 1990 census table, with the eight features that scikit-learn derives from it."""

import io

import numpy as np
import pandas as pd
from sklearn.model_selection import train_test_split


def generate(source: bytes) -> dict[str, pd.DataFrame]:
    census = np.loadtxt(io.BytesIO(source), delimiter=",")
    longitude, latitude, age, rooms, bedrooms, population, households, income, value = census.T
    table = pd.DataFrame(
        {
            "MedInc": income,
            "HouseAge": age,
            "AveRooms": rooms / households,
            "AveBedrms": bedrooms / households,
            "Population": population,
            "AveOccup": population / households,
            "Latitude": latitude,
            "Longitude": longitude,
            "MedHouseVal": value / 100_000,
        }
    )
    train, test = train_test_split(table, test_size=0.2, random_state=42)
    return {"train": train, "test": test}
