"""How much of a score is luck, and targets that leave room for it."""

import math
from collections.abc import Callable

import numpy as np

from heldout.authoring.trial import try_solution
from heldout.catalog.challenge import Challenge
from heldout.catalog.rows import Floats
from heldout.grading.metrics import METRICS, SHOWN_DECIMALS, Metric
from heldout.grading.runner import Runner

RISK = 0.01
_RESAMPLES = 1000
_MOST_RESAMPLED_ROWS = 1000
_SIMULATED_SOLUTIONS = 400
# Simulating on fewer rows only adds luck, so it errs towards leniency.
_MOST_SIMULATED_ROWS = 500


def resampled_scores(
    metric: Metric, actual: Floats, predicted: Floats, size: int | None = None
) -> Floats:
    """A seeded bootstrap: the scores that these predictions might get on other `size` rows."""
    size = size or len(actual)
    drawn = min(size, _MOST_RESAMPLED_ROWS)
    picks = np.random.default_rng(0).integers(len(actual), size=(drawn, _RESAMPLES)).T
    scores = _score_each(metric, actual[picks], predicted[picks])
    if drawn == size:
        return scores
    # The spread of a score shrinks with the square root of the number of rows.
    score = metric.compute(actual, predicted)
    return score + (scores - score) * math.sqrt(drawn / size)


def chance_of_missing(metric: Metric, scores: Floats, target: float) -> float:
    return float(np.mean([not metric.meets(score, target) for score in scores]))


def chance_of_beating(metric: Metric, scores: Floats, ceiling: float) -> float:
    return float(np.mean([metric.beats(score, ceiling) for score in scores]))


def safe_target(metric: Metric, scores: Floats, risk: float = RISK) -> float:
    """A round score that all but the share `risk` of these scores meet."""
    return rounded_score(metric, float(np.quantile(shortfall(metric, scores), 1 - risk)), math.ceil)


def safe_ceiling(metric: Metric, scores: Floats) -> float:
    """A round score with half the error of the luckiest of these scores."""
    return rounded_score(metric, float(np.min(shortfall(metric, scores))) / 2, math.floor)


def shortfall(metric: Metric, scores: Floats | float) -> Floats:
    """The distance from a perfect score: in every metric, lower is better and 0 is the least."""
    return np.abs(np.subtract(scores, metric.perfect))


def rounded_score(metric: Metric, distance: float, rounding: Callable[[float], int]) -> float:
    """The score at this distance from perfect, the distance rounded to three digits."""
    decimals = 2 - math.floor(math.log10(max(distance, 1e-30)))
    if metric.perfect:
        decimals = min(decimals, SHOWN_DECIMALS)
    distance = rounding(distance * 10.0**decimals) / 10.0**decimals
    score = metric.perfect + (-distance if metric.higher_is_better else distance)
    return metric.clamped(round(score, decimals))


def calibrate_final_target(challenge: Challenge, runner: Runner) -> float | None:
    """`lenient_final_target` for the reference; None with no final rows or working reference."""
    reference = challenge.sheet.reference
    if reference is None or challenge.dataset is None or challenge.dataset.final is None:
        return None
    visible = try_solution(challenge, reference, runner).predictions
    final = try_solution(challenge, reference, runner, final=True).predictions
    if visible is None or final is None:
        return None
    return lenient_final_target(challenge, visible, final)


def lenient_final_target(challenge: Challenge, on_test: Floats, on_final: Floats) -> float:
    """The final score of all but the unluckiest solutions that only just meet the visible target.

    Each simulated solution is the reference plus heavy-tailed errors of its own, as large as the
    target allows. One that was lucky on the visible rows gets away with larger errors, and pays
    for them on the final rows.
    """
    metric, rows = METRICS[challenge.config.metric], challenge.rows
    assert rows.final is not None
    target = float(shortfall(metric, challenge.config.target))
    room = max(target - float(shortfall(metric, metric.compute(rows.test.labels, on_test))), 0.0)
    random = np.random.default_rng(0)
    visible_cost = _cost_of_errors(metric, rows.test.labels, on_test, random)
    final_cost = _cost_of_errors(metric, rows.final.labels, on_final, random)

    allowed = np.full(_SIMULATED_SOLUTIONS, np.abs(rows.test.labels).max() * 1e-12)
    too_large = allowed * 1e15
    for _ in range(14):
        size = np.sqrt(allowed) * np.sqrt(too_large)
        fits = visible_cost(size) <= room
        allowed, too_large = np.where(fits, size, allowed), np.where(fits, too_large, size)

    reference = float(shortfall(metric, metric.compute(rows.final.labels, on_final)))
    unlucky = reference + float(np.quantile(final_cost(too_large), 1 - RISK))
    return rounded_score(metric, max(unlucky, reference, target), math.ceil)


def _cost_of_errors(
    metric: Metric, actual: Floats, predicted: Floats, random: np.random.Generator
) -> Callable[[Floats], Floats]:
    """Given the size of each simulated solution's errors, the score that each one loses."""
    sample = random.permutation(len(actual))[:_MOST_SIMULATED_ROWS]
    actual, predicted = actual[sample], predicted[sample]
    errors = random.laplace(size=(len(sample), _SIMULATED_SOLUTIONS))
    labels = np.broadcast_to(actual, errors.T.shape)
    before = shortfall(metric, _score_each(metric, actual, predicted))

    def cost(size: Floats) -> Floats:
        scores = _score_each(metric, labels, predicted + (errors * size).T)
        return shortfall(metric, scores) - before

    return cost


def _score_each(metric: Metric, actual: Floats, predicted: Floats) -> Floats:
    """One score for each row of the arrays."""
    with np.errstate(all="ignore"):
        scores = metric.formula(actual, predicted)
    return np.where(np.isfinite(scores), scores, metric.worst_shown)
