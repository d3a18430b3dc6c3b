"""The metrics, and how their scores are compared and shown."""

from dataclasses import dataclass

import numpy as np

from heldout.catalog.rows import Floats

SHOWN_DECIMALS = 4
COMPARED_DIGITS = 9


@dataclass(frozen=True)
class Metric:
    name: str
    label: str
    scikit_learn_function: str
    higher_is_better: bool
    perfect: float
    # Worse scores are shown and ranked as this: a huge one would spell out a label.
    worst_shown: float

    def compute(self, actual: Floats, predicted: Floats) -> float:
        """The score; not finite when it overflows."""
        import sklearn.metrics  # a second to import, and showing a score does not need it

        with np.errstate(all="ignore"):
            return float(getattr(sklearn.metrics, self.scikit_learn_function)(actual, predicted))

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


METRICS = {
    metric.name: metric
    for metric in (
        Metric("r2", "R²", "r2_score", True, 1.0, -99.0),
        Metric("mse", "MSE", "mean_squared_error", False, 0.0, 1e24),
        Metric("rmse", "RMSE", "root_mean_squared_error", False, 0.0, 1e12),
        Metric("mae", "MAE", "mean_absolute_error", False, 0.0, 1e12),
        Metric("mape", "MAPE", "mean_absolute_percentage_error", False, 0.0, 99.0),
    )
}
