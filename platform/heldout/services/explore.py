"""What a challenge's training rows look like. Each set of rows is studied once."""

import math
import threading
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations_with_replacement
from typing import Annotated
from weakref import WeakKeyDictionary

import numpy as np
from pydantic import AfterValidator, BaseModel

from heldout.catalog.rows import Floats, Rows
from heldout.errors import NotFoundError
from heldout.grading.splits import fixed_order
from heldout.services import challenges
from heldout.services.access import Viewer
from heldout.services.site import Site

PLOTTED_ROWS = 1_000
SAMPLED_ROWS = 20_000
SAMPLED_CELLS = 2_000_000
HEAT_MAP_COLUMNS = 31  # the label is one
SERIES_POINTS = 2_000

# None when it is undefined, or overflows.
Figure = Annotated[
    float | None, AfterValidator(lambda value: value if math.isfinite(value or 0) else None)
]


class Column(BaseModel):
    """A text column has `distinct`; a column of numbers has the figures after it."""

    name: str
    missing: int
    distinct: int | None = None
    least: Figure = None
    most: Figure = None
    median: Figure = None
    mean: Figure = None
    deviation: Figure = None
    correlation: Figure = None  # with the label


class HeatMap(BaseModel):
    columns: list[int]  # positions in `Overview.columns`: those most correlated with the label
    correlations: Sequence[Sequence[Figure]]


class Points(BaseModel):
    x: list[float] | list[str]
    y: list[float]


class Overview(BaseModel):
    rows: int
    sampled_rows: int  # behind the figures, but for `missing`, `least` and `most`
    columns: list[Column]  # the label is the last
    heat_map: HeatMap
    series: Points  # the label by row number


@dataclass(frozen=True)
class _Study:
    overview: Overview
    plotted: Rows


# The library keeps one `Rows` for each version, so a study lives as long as its version's rows.
_studies: WeakKeyDictionary[Rows, _Study] = WeakKeyDictionary()
_studying = threading.Lock()


def overview(site: Site, viewer: Viewer, slug: str) -> Overview:
    rows, label = challenges.training_rows(site, viewer, slug)
    found = _study(rows).overview
    *features, last = found.columns
    # A new name for the label makes no new version.
    return found.model_copy(
        update={"columns": [*features, last.model_copy(update={"name": label})]}
    )


def column_points(site: Site, viewer: Viewer, slug: str, position: int) -> Points:
    """One column against the label, for a sample of the rows."""
    rows = _study(challenges.training_rows(site, viewer, slug)[0]).plotted
    if position >= len(rows.columns):
        raise NotFoundError(f"{slug} has no column {position}; they count from 0.")
    filled = ~np.isnan(rows.features[:, position])
    values = rows.features[filled, position].tolist()
    if position in rows.words:
        values = [rows.words[position][int(value)] for value in values]
    return Points(x=values, y=rows.labels[filled].tolist())


def _study(rows: Rows) -> _Study:
    if rows not in _studies:
        with _studying, np.errstate(all="ignore"):  # a class opens the page all at once
            if rows not in _studies:
                _studies[rows] = _make_study(rows)
    return _studies[rows]


def _make_study(rows: Rows) -> _Study:
    size = min(SAMPLED_ROWS, max(PLOTTED_ROWS, SAMPLED_CELLS // len(rows.columns)))
    chosen = fixed_order(len(rows))[:size]
    sample = np.vstack([rows.features[chosen].T, rows.labels[chosen]])  # a row for each column
    columns = _columns(rows, sample)
    numeric = [position for position in range(len(rows.columns)) if position not in rows.words]
    numeric.sort(key=lambda position: -abs(columns[position].correlation or 0))
    mapped = [*sorted(numeric[: HEAT_MAP_COLUMNS - 1]), len(rows.columns)]
    correlations = np.empty((len(mapped), len(mapped)))
    for one, other in combinations_with_replacement(range(len(mapped)), 2):
        value = _correlation(sample[mapped[one]], sample[mapped[other]])
        correlations[one, other] = correlations[other, one] = round(value, 3)
    found = Overview(
        rows=len(rows),
        sampled_rows=len(chosen),
        columns=columns,
        heat_map=HeatMap(columns=mapped, correlations=correlations.tolist()),
        series=_series(rows.labels),
    )
    return _Study(found, rows.take(chosen[:PLOTTED_ROWS]))


def _columns(rows: Rows, sample: Floats) -> list[Column]:
    missing = np.append(np.isnan(rows.features).sum(axis=0), 0)
    least = np.append(np.fmin.reduce(rows.features), rows.labels.min())
    most = np.append(np.fmax.reduce(rows.features), rows.labels.max())
    columns = []
    for position, name in enumerate([*rows.columns, ""]):
        figures: dict[str, object] = {"least": least[position], "most": most[position]}
        filled = sample[position][~np.isnan(sample[position])]
        if position in rows.words:
            figures = {"distinct": len(rows.words[position])}
        elif len(filled) > 1:
            figures |= {
                "median": np.median(filled),
                "mean": filled.mean(),
                "deviation": filled.std(ddof=1),
                "correlation": _correlation(sample[position], sample[-1]),
            }
        columns.append(
            Column.model_validate(figures | {"name": name, "missing": missing[position]})
        )
    return columns


def _correlation(one: Floats, other: Floats) -> float:
    """Over the rows that have both. NaN when either is constant there."""
    filled = ~np.isnan(one + other)
    if not filled.any():
        return math.nan
    # Measured from its first value, a constant column is exactly 0, with no rounding error.
    one, other = (each - each[0] for each in (one[filled], other[filled]))
    one, other = (each / np.abs(each).max() for each in (one, other))  # or squares could overflow
    return float(np.mean((one - one.mean()) * (other - other.mean())) / (one.std() * other.std()))


def _series(labels: Floats) -> Points:
    """Of each stretch, its lowest and highest point: no peak is lost."""
    steps = sorted(
        {
            int(stretch[extreme(labels[stretch])])
            for stretch in np.array_split(np.arange(len(labels)), SERIES_POINTS // 2)
            for extreme in (np.argmin, np.argmax)
            if len(stretch)
        }
    )
    return Points(x=list(map(float, steps)), y=labels[steps].tolist())
