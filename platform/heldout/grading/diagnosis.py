"""Says in plain words what the numbers of a practice run show."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from heldout.catalog.config import Config
from heldout.catalog.rows import Floats, Rows
from heldout.grading.metrics import METRICS, Metric
from heldout.grading.results import Curve, Finding
from heldout.grading.splits import FEW_ROWS, fixed_order

_MAX_FINDINGS = 3
_MAX_ROWS_EXAMINED = 2_000
_MAX_COLUMNS_EXAMINED = 100


@dataclass(frozen=True)
class Answers:
    actual: Floats
    predicted: Floats

    def score(self, metric: Metric) -> float:
        return metric.compute(self.actual, self.predicted)


@dataclass(frozen=True)
class Evidence:
    config: Config
    train: Rows
    validation: Answers
    validation_features: Floats
    mean_predictions: Floats  # for each validation row, the mean label of the rows fitted for it
    constant: bool  # no call gave two different predictions
    training: Answers | None
    curve: Curve | None

    @property
    def metric(self) -> Metric:
        return METRICS[self.config.metric]

    @cached_property
    def score(self) -> float:
        return self.validation.score(self.metric)

    @property
    def passes(self) -> bool:
        return self.metric.meets(self.score, self.config.target)

    def stated(self, score: float) -> str:
        return f"{self.metric.label} {score:.3g}"


def diagnose(evidence: Evidence) -> list[Finding]:
    """The most telling findings first. A model that meets the target is not second-guessed."""
    if evidence.constant and not evidence.passes:
        return [Finding(kind="constant", text=_CONSTANT)]
    texts = {"wild_extrapolation": _wild_extrapolation(evidence)}
    if not evidence.passes:
        overfitting = _overfitting(evidence)
        texts = {
            "overfitting": overfitting,
            "worse_than_mean": _worse_than_mean(evidence, explained=bool(overfitting)),
            "underfitting": _underfitting(evidence),
            **texts,
            "curvature": _curvature(evidence),
            "outliers": None if texts["wild_extrapolation"] else _outliers(evidence),
        }
        if not any(texts.values()):
            texts["overshoot"] = _overshoot(evidence)
    # One far-out row makes any score look uncertain, and is the thing to fix.
    if not any(texts.get(kind) for kind in ("wild_extrapolation", "outliers", "worse_than_mean")):
        texts = {"too_few_rows": _too_few_rows(evidence), **texts}
    return [Finding(kind=kind, text=text) for kind, text in texts.items() if text][:_MAX_FINDINGS]


_CONSTANT = (
    "Every row gets the same prediction, so the model makes no use of its inputs. "
    "Fit something to train_X and train_y, and apply it to each row of test_X."
)


def _error_ratio(metric: Metric, score: float, other: float) -> float:
    """How many times larger the typical error is at `score` than at `other`."""
    ratio = abs(score - metric.perfect) / max(abs(other - metric.perfect), 1e-300)
    return math.sqrt(ratio) if metric.name in ("r2", "mse") else ratio


def _worse_than_mean(evidence: Evidence, explained: bool) -> str | None:
    of_mean = evidence.metric.compute(evidence.validation.actual, evidence.mean_predictions)
    if not _error_ratio(evidence.metric, evidence.score, of_mean) > 1.05:
        return None
    advice = " Check that test_X is prepared exactly as train_X is, and that its order is kept."
    return (
        f"The model ({evidence.stated(evidence.score)}) does worse than always predicting the "
        f"training mean ({evidence.stated(of_mean)}).{'' if explained else advice}"
    )


def _overfitting(evidence: Evidence) -> str | None:
    if evidence.training is None:
        return None
    metric, on_training = evidence.metric, evidence.training.score(evidence.metric)
    fits_training = metric.meets(on_training, evidence.config.target)
    # In a series, one period can simply be harder than another.
    usual_gap = 1.3 if evidence.config.window is None else 1.7
    if not (fits_training and _error_ratio(metric, evidence.score, on_training) > usual_gap):
        return None
    return (
        f"Overfitting: the model scores {evidence.stated(on_training)} on rows it has seen but "
        f"{evidence.score:.3g} on rows it has not. Make it simpler, or regularise it."
    )


def _underfitting(evidence: Evidence) -> str | None:
    if evidence.training is None:
        return None
    metric, on_training = evidence.metric, evidence.training.score(evidence.metric)
    target = evidence.config.target
    if metric.meets(on_training, target) or not _error_ratio(metric, on_training, target) > 1.05:
        return None
    actual = evidence.training.actual
    of_mean = metric.compute(actual, np.full(len(actual), actual.mean()))
    if _error_ratio(metric, on_training, of_mean) > 1.05:
        return None  # a mistake rather than too simple a model
    return (
        f"Underfitting: the model misses the target even on rows it has seen "
        f"({evidence.stated(on_training)}). Give it better or rescaled features, more "
        "flexibility or, if it learns in steps, more of them."
    )


def _curvature(evidence: Evidence) -> str | None:
    sample = fixed_order(len(evidence.validation.actual))[:_MAX_ROWS_EXAMINED]
    residuals = (evidence.validation.actual - evidence.validation.predicted)[sample]
    features = evidence.validation_features[sample]
    columns = [
        column
        for column in range(min(len(evidence.train.columns), _MAX_COLUMNS_EXAMINED))
        if column not in evidence.train.words
    ]
    shares = {
        column: _share_in_a_bend(features[:, column], residuals, len(columns)) for column in columns
    }
    if not any(shares.values()):
        return None
    column = max(shares, key=lambda column: shares[column])
    return (
        f"The residuals follow a curve along {evidence.train.columns[column]}, which accounts for "
        f"{shares[column]:.0%} of their variance. Give the model a way to bend there, such as a "
        "power or another function of that column."
    )


def _share_in_a_bend(values: Floats, residuals: Floats, columns_tried: int) -> float:
    """The share of variance that a cubic explains and a line does not; 0 if chance could do it."""
    filled = np.isfinite(values)
    values, residuals = values[filled], residuals[filled]
    if len(values) < 12 or len(np.unique(values)) < 4:
        return 0.0
    # Clipped, so that a few far-out rows cannot pass for a curve.
    values = np.clip(values, *np.quantile(values, [0.02, 0.98]))
    residuals = np.clip(residuals, *np.quantile(residuals, [0.05, 0.95]))
    values, residuals = ((each - each.mean()) / each.std() for each in (values, residuals))
    if not (np.isfinite(values).all() and np.isfinite(residuals).all()):
        return 0.0
    basis, _ = np.linalg.qr(np.vander(values, 4, increasing=True))
    _, line, *bends = np.square(basis.T @ residuals) / len(values)
    share = float(sum(bends))
    # The F-test for two added terms, whose tail has this closed form.
    by_chance = max(1 - share / (1 - line), 0.0) ** ((len(values) - 4) / 2)
    return share if share > 0.08 and by_chance * columns_tried < 0.001 else 0.0


def _outliers(evidence: Evidence) -> str | None:
    rmse, mae = (evidence.validation.score(METRICS[name]) for name in ("rmse", "mae"))
    squares = np.sort(np.square(evidence.validation.actual - evidence.validation.predicted))
    worst = math.ceil(len(squares) / 20)
    share = squares[-worst:].sum() / squares.sum()
    if not (rmse > 1.7 * mae and share > 0.5):  # normal errors give 1.25 and 0.28
        return None
    return (
        f"A few outliers dominate: RMSE ({rmse:.3g}) is far above MAE ({mae:.3g}), and the worst "
        f"{worst:,} of {len(squares):,} rows make {share:.0%} of the squared error. Find them in "
        "the residual plot; if they are bad labels, a robust loss keeps them from pulling the fit."
    )


def _overshoot(evidence: Evidence) -> str | None:
    actual, predicted = evidence.validation.actual, evidence.validation.predicted
    swings, truths = predicted - predicted.mean(), actual - actual.mean()
    share = swings @ truths / (swings @ swings)
    standard_error = (truths - share * swings).std() / np.linalg.norm(swings)
    if not 0 < share < min(0.9, 1 - 3 * standard_error):
        return None
    return (
        f"The predictions swing too far: where one lies above or below their average, the label "
        f"does so only {share:.0%} as much. Some of what the model follows is noise. Pull it "
        "towards the average, by fitting its weights to the rows or by regularising them."
    )


def _wild_extrapolation(evidence: Evidence) -> str | None:
    low, high = evidence.train.labels.min(), evidence.train.labels.max()
    middle, span = (low + high) / 2, high - low
    candidates = [("On some validation rows", evidence.validation.predicted, 2.5)]
    if evidence.curve is not None:
        candidates.append(("Just past the training range", np.array(evidence.curve.y), 5.0))
    for where, predictions, spans in candidates:
        distances = np.abs(predictions - middle)
        # Where most predictions are off, the fault is not one of extrapolation.
        if distances.max() > spans * span and np.median(distances) <= span:
            return (
                f"Wild extrapolation. {where} the model predicts "
                f"{predictions[distances.argmax()]:.3g}, while the labels run from {low:.3g} to "
                f"{high:.3g}. High powers and large weights do this: simplify, or regularise."
            )
    return None


def _too_few_rows(evidence: Evidence) -> str | None:
    actual, predicted = evidence.validation.actual, evidence.validation.predicted
    if len(actual) >= FEW_ROWS:
        return None
    resamples = np.random.RandomState(0).randint(len(actual), size=(200, len(actual)))
    scores = evidence.metric.formula(actual[resamples], predicted[resamples])
    low, high = np.quantile(scores, [0.2, 0.8])
    if not (low < evidence.config.target < high or len(actual) < 10):
        return None
    return (
        f"With only {len(actual)} validation rows it is too close to tell: other rows could "
        f"easily give {evidence.metric.label} from {low:.3g} to {high:.3g}, and the target is "
        f"{evidence.config.target:g}. Submit may go either way."
    )
