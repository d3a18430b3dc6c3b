"""What a challenge's training rows look like. Each set of rows is studied once."""

import math
import threading
from dataclasses import dataclass
from weakref import WeakKeyDictionary

import numpy as np
import pandas as pd
from pydantic import BaseModel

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


class Column(BaseModel):
    """A text column has `distinct`; a column of numbers has the figures after it."""

    name: str
    missing: int
    distinct: int | None = None
    least: float | None = None
    most: float | None = None
    median: float | None = None
    mean: float | None = None
    deviation: float | None = None
    correlation: float | None = None  # with the label


class HeatMap(BaseModel):
    columns: list[int]  # positions in `Overview.columns`: those most correlated with the label
    correlations: list[list[float | None]]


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
    sample = pd.DataFrame(np.column_stack([rows.features[chosen], rows.labels[chosen]]))
    numbers = sample.drop(columns=list(rows.words))
    with_label = numbers.corrwith(numbers.iloc[:, -1]).iloc[:-1]
    closest = with_label.abs().fillna(0).nlargest(HEAT_MAP_COLUMNS - 1)
    mapped = [*sorted(closest.index), len(rows.columns)]
    correlations = [list(map(_finite, row)) for row in numbers[mapped].corr().to_numpy().round(3)]
    found = Overview(
        rows=len(rows),
        sampled_rows=len(sample),
        columns=_columns(rows, numbers, with_label),
        heat_map=HeatMap(columns=mapped, correlations=correlations),
        series=_series(rows.labels),
    )
    return _Study(found, rows.take(chosen[:PLOTTED_ROWS]))


def _columns(rows: Rows, numbers: pd.DataFrame, with_label: "pd.Series[float]") -> list[Column]:
    missing = np.append(np.isnan(rows.features).sum(axis=0), 0)
    figures = pd.DataFrame(
        {
            "least": np.append(np.fmin.reduce(rows.features), rows.labels.min()),
            "most": np.append(np.fmax.reduce(rows.features), rows.labels.max()),
        }
    ).assign(
        median=numbers.median(),
        mean=numbers.mean(),
        deviation=numbers.std(),
        correlation=with_label,
    )
    columns = []
    for position, known in enumerate(figures.to_dict("records")):
        shown = {str(figure): _finite(value) for figure, value in known.items()}
        if position in rows.words:
            shown = {"distinct": len(rows.words[position])}
        name = rows.columns[position] if position < len(rows.columns) else ""
        columns.append(Column.model_validate(shown | {"name": name, "missing": missing[position]}))
    return columns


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


def _finite(value: float) -> float | None:
    return float(value) if math.isfinite(value) else None
