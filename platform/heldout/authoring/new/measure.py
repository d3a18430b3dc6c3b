"""Chooses a baseline and a reference by running them, and sets the target between the two."""

import math
from dataclasses import dataclass

import numpy as np

from heldout.authoring import luck
from heldout.authoring.new.programs import LAST_VALUE, MEAN, Program
from heldout.authoring.trial import try_solution
from heldout.catalog.challenge import Challenge
from heldout.catalog.rows import Floats
from heldout.errors import InvalidError
from heldout.grading.metrics import METRICS
from heldout.grading.practice import practise
from heldout.grading.runner import Runner
from heldout.tables.options import Progress

# The chances that the reference misses the target on other rows, safest first.
_RISKS = (luck.RISK, 0.05, 0.1)
_LAST_RESORT_RISK = 0.25
# Shares of the way from the reference to the baseline. The target lies between them, so that
# other sound models pass and a lucky baseline does not.
_EASE, _MOST_EASE = 0.15, 0.9
_CEILING_SHARE = 0.1  # of the reference's error
_NOISE_FREE = 0.02  # of the mean's error: below it, an honest model may be perfect


@dataclass(frozen=True)
class Measured:
    program: Program
    score: float
    predictions: Floats


@dataclass(frozen=True)
class Figures:
    baseline: Measured
    reference: Measured
    target: float
    ceiling: float | None


def measure(draft: Challenge, fitted: list[Program], runner: Runner, progress: Progress) -> Figures:
    """`fitted` starts with the linear model. The draft's own figures are not read."""
    metric = METRICS[draft.config.metric]

    def error(score: float) -> float:
        return float(luck.shortfall(metric, score))

    # Chosen on training rows alone, so that its hidden score is not the luckiest of several.
    practice = {}
    for done, program in enumerate(fitted):
        progress(done / (len(fitted) + 1))
        report = practise(program.code, draft, runner)
        if report.score is not None:
            practice[program] = error(report.score)
    if not practice:
        raise InvalidError(f"No standard model could be fitted to these rows. {report.message}")
    reference = _run(min(practice, key=practice.__getitem__), draft, runner)
    mean = _run(MEAN, draft, runner)
    simple = LAST_VALUE if draft.config.window else fitted[0]
    baselines: list[tuple[Measured, tuple[float, ...]]] = [(mean, (*_RISKS, _LAST_RESORT_RISK))]
    if simple == LAST_VALUE or (simple in practice and simple != reference.program):
        baselines.insert(0, (_run(simple, draft, runner), _RISKS))

    if reference.score == metric.worst_shown and not metric.perfect:
        raise InvalidError(
            f"The reference's {metric.label} is above {metric.worst_shown:g}, the most that is "
            "ranked. Choose another --metric, or give the label in a larger unit."
        )
    best, labels = error(reference.score), draft.rows.test.labels
    # On a trending series the training mean is so far off that it makes no yardstick.
    flat = error(metric.compute(labels, np.full_like(labels, labels.mean())))
    scores = luck.resampled_scores(metric, labels, reference.predictions)
    for baseline, risks in baselines:
        gap = min(error(baseline.score), error(mean.score)) - best
        # A practice run should point the same way as Submit, where there is room for that.
        for floor in (practice[reference.program], 0.0):
            for risk in risks:
                safe = error(luck.safe_target(metric, scores, risk))
                allowed = max(safe, floor, best + _EASE * min(gap, flat))
                target = luck.rounded_score(metric, allowed * (1 - 1e-9), math.ceil)
                if gap > 0 and error(target) <= best + _MOST_EASE * gap:
                    noisy = best > _NOISE_FREE * flat
                    ceiling = luck.rounded_score(metric, best * _CEILING_SHARE, math.floor)
                    return Figures(baseline, reference, target, ceiling if noisy else None)
    raise InvalidError(
        f"There is no learnable signal: the best standard model ({reference.program.name}) scores "
        f"{metric.label} {reference.score:.4g}, and always answering the mean {mean.score:.4g}, so "
        "luck would decide who passes. Check the label, or add rows or columns"
        f"{', or try another --window' if draft.config.window else ''}."
    )


def _run(program: Program, draft: Challenge, runner: Runner) -> Measured:
    trial = try_solution(draft, program.code, runner)
    if trial.score is None or trial.predictions is None:
        raise InvalidError(f"The {program.name} failed on these rows. {trial.failure}")
    return Measured(program, METRICS[draft.config.metric].clamped(trial.score), trial.predictions)
