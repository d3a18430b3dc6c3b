"""The metrics, and how their scores are compared and shown."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from heldout.catalog.rows import Floats

SHOWN_DECIMALS = 4
COMPARED_DIGITS = 9
OVERFLOW = (
    "The predictions are so large that the score overflows. "
    "If the fit diverged, try a smaller learning rate or scale the columns."
)


@dataclass(frozen=True)
class Metric:
    name: str
    label: str
    scikit_learn_function: str  # gives the same score, but takes a second to import
    formula: Callable[[Floats, Floats], Floats]  # along the last axis of actual and predicted
    higher_is_better: bool
    perfect: float
    # Worse scores are shown and ranked as this: a huge one would spell out a label.
    worst_shown: float

    def compute(self, actual: Floats, predicted: Floats) -> float:
        """The score; not finite when it overflows."""
        with np.errstate(all="ignore"):
            return float(self.formula(actual, predicted))

    def merit(self, score: float, par: float | None = None) -> float:
        """What passing and ranking compare: higher is better, and nothing beats par."""
        rounded = float(f"{self.clamped(score):.{COMPARED_DIGITS}g}")
        merit = rounded if self.higher_is_better else -rounded
        return merit if par is None else min(merit, self.merit(par))

    def meets(self, score: float, target: float) -> bool:
        return self.merit(score) >= self.merit(target)

    def beats(self, score: float, other: float) -> bool:
        return self.merit(score) > self.merit(other)

    def clamped(self, score: float) -> float:
        limit = max if self.higher_is_better else min
        return limit(score, self.worst_shown)

    def shown(self, score: float) -> float:
        """A hidden score as learners may see it."""
        return round(self.clamped(score), SHOWN_DECIMALS) + 0.0  # no negative zero

    def written(self, score: float) -> str:
        """For a sentence. A hidden score must be `shown` first."""
        style = "f" if abs(score) < 1e15 else "e"
        return f"{score:z.{SHOWN_DECIMALS}{style}}"


def _mse(actual: Floats, predicted: Floats) -> Floats:
    return np.asarray(np.square(actual - predicted).mean(axis=-1))


def _rmse(actual: Floats, predicted: Floats) -> Floats:
    return np.asarray(np.sqrt(_mse(actual, predicted)))


def _mae(actual: Floats, predicted: Floats) -> Floats:
    return np.asarray(np.abs(actual - predicted).mean(axis=-1))


def _mape(actual: Floats, predicted: Floats) -> Floats:
    sizes = np.maximum(np.abs(actual), np.finfo(np.float64).eps)
    return np.asarray((np.abs(actual - predicted) / sizes).mean(axis=-1))


def _r2(actual: Floats, predicted: Floats) -> Floats:
    error, variance = _mse(actual, predicted), actual.var(axis=-1)
    # Equal labels leave nothing to explain: 1 if they are matched, otherwise 0.
    return np.asarray(np.where(variance == 0, error == 0, 1 - error / variance))


METRICS = {
    metric.name: metric
    for metric in (
        Metric("r2", "R²", "r2_score", _r2, True, 1.0, -99.0),
        Metric("mse", "MSE", "mean_squared_error", _mse, False, 0.0, 1e24),
        Metric("rmse", "RMSE", "root_mean_squared_error", _rmse, False, 0.0, 1e12),
        Metric("mae", "MAE", "mean_absolute_error", _mae, False, 0.0, 1e12),
        Metric("mape", "MAPE", "mean_absolute_percentage_error", _mape, False, 0.0, 99.0),
    )
}
