"""Grades code on hidden rows.

The code sees those rows, so of all it does there only the verdict and the score are kept. A
message is fixed text, or comes from a further call that saw training rows alone.
"""

import math

import numpy as np

from heldout.catalog.challenge import Challenge
from heldout.catalog.config import Config
from heldout.catalog.rows import Rows
from heldout.grading.metrics import METRICS, OVERFLOW
from heldout.grading.precheck import check_in_full
from heldout.grading.prediction import Call, predict_rows, run_calls
from heldout.grading.replies import Failure, limit_message
from heldout.grading.results import Grade, Verdict
from heldout.grading.runner import Runner


def grade(code: str, challenge: Challenge, runner: Runner) -> Grade:
    """Raises SandboxError when the fault is not the code's."""
    if refusal := check_in_full(code, runner):
        return refusal
    config = challenge.config
    score = _score(code, challenge, challenge.rows.test, runner)
    if not isinstance(score, Verdict):
        return _scored(score, config)
    if score in (Verdict.TIME_LIMIT, Verdict.MEMORY_LIMIT):
        advice = "Use Run to see the line that is to blame."
        return Grade(verdict=score, message=f"{limit_message(score, config)} {advice}")
    return _explained(score, code, challenge, runner)


def final_score(code: str, challenge: Challenge, runner: Runner) -> float | None:
    """The score on the final rows; None if there are none, or if the code fails on them."""
    if challenge.rows.final is None:
        return None
    score = _score(code, challenge, challenge.rows.final, runner)
    return None if isinstance(score, Verdict) else score


def _score(code: str, challenge: Challenge, rows: Rows, runner: Runner) -> float | Verdict:
    predictions = predict_rows(code, challenge, rows, runner)
    if isinstance(predictions, Failure):
        return predictions.verdict
    score = METRICS[challenge.config.metric].compute(rows.labels, predictions)
    return score if math.isfinite(score) else Verdict.INVALID_OUTPUT


def _scored(score: float, config: Config) -> Grade:
    metric = METRICS[config.metric]
    stated = f"{metric.label} {metric.written(metric.shown(score))}"
    if config.ceiling is not None and metric.beats(score, config.ceiling):
        verdict = Verdict.HELD
        message = (
            f"{stated} is better than the noise in these rows should allow. "
            "It earns no points or rank until an instructor has looked at it."
        )
    elif metric.meets(score, config.target):
        verdict, message = Verdict.PASSED, f"{stated} meets the target of {config.target:g}."
    else:
        verdict, message = Verdict.BELOW_TARGET, f"{stated} misses the target of {config.target:g}."
    return Grade(verdict=verdict, score=score, message=message)


def _explained(verdict: Verdict, code: str, challenge: Challenge, runner: Runner) -> Grade:
    config, train = challenge.config, challenge.rows.train
    count = math.ceil(len(challenge.rows.test) / ((config.window or 0) + 1))
    stand_ins = _stand_ins(train, count)
    (reply,) = run_calls(code, config, [Call(train, stand_ins)], runner)
    answer = reply.answer
    if not isinstance(answer, Failure):
        score = METRICS[config.metric].compute(stand_ins.labels, answer)
        if math.isfinite(score):
            return Grade(verdict=verdict, message=_unexplained(verdict, count, config))
        answer = Failure(Verdict.INVALID_OUTPUT, OVERFLOW)
    what = "failed" if verdict is Verdict.ERROR else "gave invalid output"
    message = f"The code {what} on the hidden rows. Run again on practice rows, it gave this:"
    return Grade(verdict=verdict, message=f"{message}\n{answer.message}", line=answer.line)


def _stand_ins(train: Rows, count: int) -> Rows:
    """As many rows as a hidden call has, made from training rows.

    Fractions are nudged, so that the rows are new to the code as hidden rows are: otherwise a
    lookup table would work, and weighting by 1 / distance would not.
    """
    chance = np.random.default_rng(0)
    rows = train.take(np.resize(chance.permutation(len(train)), count))
    fractional = rows.features != np.round(rows.features)
    rows.features[fractional] *= 1 - chance.uniform(1e-7, 1e-6, np.count_nonzero(fractional))
    return rows


def _unexplained(verdict: Verdict, count: int, config: Config) -> str:
    if verdict is Verdict.ERROR:
        what = "The code failed on the hidden rows"
    else:
        amount = f"up to {count} a call" if config.window else str(count)
        what = f"The code did not return a usable number for each hidden row (expected {amount})"
    return (
        f"{what}, but it works on practice rows. What it did with hidden rows cannot be shown. "
        "Check how it treats values beyond the training range, empty cells and unseen categories."
    )
