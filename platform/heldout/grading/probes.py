"""Made-up rows whose predictions show what any model has learnt."""

from dataclasses import dataclass

import numpy as np

from heldout.catalog.rows import Floats, Rows
from heldout.grading.results import Curve, Reliance
from heldout.grading.splits import fixed_order

_CURVE_POINTS = 241
_CURVE_REACH = 0.25  # past each end, as a share of the training range
_MAX_COLUMNS = 300
_RELIANCE_ROWS = 3_000  # in all, shared among the columns


@dataclass(frozen=True)
class CurveProbe:
    """Even steps along the only feature."""

    rows: Rows

    def curve(self, predictions: Floats) -> Curve:
        return Curve(x=self.rows.features[:, 0].tolist(), y=predictions.tolist())


@dataclass(frozen=True)
class RelianceProbe:
    """Some training rows, then a copy for each column in which only that column is swapped."""

    rows: Rows

    def reliance(self, predictions: Floats) -> list[Reliance]:
        blocks = predictions.reshape(len(self.rows.columns) + 1, -1)
        # Halved, so that for a line the effect is |coefficient| times the column's deviation.
        effects = np.sqrt(np.square(blocks[1:] - blocks[0]).mean(axis=1) / 2)
        if not np.isfinite(effects).all():
            return []
        return [
            Reliance(column=column, effect=effect)
            for column, effect in zip(self.rows.columns, effects.tolist(), strict=True)
        ]


def probe_for(train: Rows) -> CurveProbe | RelianceProbe | None:
    if len(train.columns) == 1 and not train.words:
        return _curve_probe(train)
    return _reliance_probe(train) if len(train.columns) <= _MAX_COLUMNS else None


def _curve_probe(train: Rows) -> CurveProbe | None:
    low, high = np.fmin.reduce(train.features[:, 0]), np.fmax.reduce(train.features[:, 0])
    reach = (high - low) * _CURVE_REACH
    steps = np.linspace(low - reach, high + reach, _CURVE_POINTS)
    if not (reach > 0 and np.isfinite(steps).all()):
        return None
    return CurveProbe(Rows(train.columns, steps.reshape(-1, 1), np.zeros(_CURVE_POINTS)))


def _reliance_probe(train: Rows) -> RelianceProbe:
    width = len(train.columns)
    sample = train.take(fixed_order(len(train))[: np.clip(_RELIANCE_ROWS // width, 20, 200)])
    blocks = np.tile(sample.features, (width + 1, 1, 1))
    for column in range(width):
        blocks[column + 1, :, column] = np.roll(sample.features[:, column], 1)
    features = blocks.reshape(-1, width)
    return RelianceProbe(Rows(train.columns, features, np.zeros(len(features)), sample.words))
