"""A practice run: scores, plots and a diagnosis from the training rows alone.

The calls, each in a fresh process: one for each validation batch, one on rows that were fitted
(the training score) and one on probe rows (the plots). Only the first kind decides the verdict.
"""

import base64
import math
from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass

import numpy as np

from heldout.catalog.challenge import Challenge
from heldout.catalog.config import Config
from heldout.catalog.rows import Floats, Indices, Rows
from heldout.grading.diagnosis import Answers, Evidence, diagnose
from heldout.grading.metrics import METRICS, OVERFLOW
from heldout.grading.precheck import precheck
from heldout.grading.prediction import Call, run_calls, shuffled_batches
from heldout.grading.probes import CurveProbe, RelianceProbe, probe_for
from heldout.grading.replies import Failure, Reply
from heldout.grading.results import Fit, Forecast, Report, Verdict
from heldout.grading.runner import Runner
from heldout.grading.splits import Plan, fixed_order, plan_splits

_MAX_PLOTTED_ROWS = 500
_MAX_TRAINING_ROWS_SCORED = 5_000


@dataclass(frozen=True)
class _Session:
    """The calls of one practice run."""

    config: Config
    train: Rows
    plan: Plan
    batches: list[list[Indices]]  # of each split, as positions in `train`
    fitted: Rows  # what the model behind the training score and the plots is fitted on
    seen: Rows  # those of `fitted` that give the training score
    probe: CurveProbe | RelianceProbe | None

    @classmethod
    def prepare(cls, config: Config, train: Rows, folds: bool) -> "_Session":
        plan = plan_splits(train, series=config.window is not None, folds=folds)
        batches = [
            [
                split.validation[batch]
                for batch in shuffled_batches(len(split.validation), config.window, fixed_order)
            ]
            for split in plan.splits
        ]
        fitted = train if len(plan.splits) > 1 else train.take(plan.splits[0].fit)
        seen = shuffled_batches(len(fitted), config.window, fixed_order)[0]
        seen_rows = fitted.take(seen[:_MAX_TRAINING_ROWS_SCORED])
        return cls(config, train, plan, batches, fitted, seen_rows, probe_for(fitted))

    def calls(self) -> Iterator[Call]:
        first = True
        for split, batches in zip(self.plan.splits, self.batches, strict=True):
            fit = self.train.take(split.fit) if len(self.batches) > 1 else self.fitted
            for batch in batches:
                yield Call(fit, self.train.take(batch), watched=True, draw_figures=first)
                first = False
        yield Call(self.fitted, self.seen)
        if self.probe is not None:
            yield Call(self.fitted, self.probe.rows)


def practise(code: str, challenge: Challenge, runner: Runner, *, folds: bool = False) -> Report:
    """Uses no hidden row. Raises SandboxError when the fault is not the code's."""
    if mistake := precheck(code):
        return Report(verdict=mistake.verdict, message=mistake.message, line=mistake.line)
    with np.errstate(all="ignore"):
        session = _Session.prepare(challenge.config, challenge.rows.train, folds)
    with closing(run_calls(code, session.config, session.calls(), runner)) as replies:
        predictions = np.full(len(session.train), np.nan)
        first = None
        constant = True
        for batch in (batch for batches in session.batches for batch in batches):
            reply = next(replies)
            if isinstance(reply.answer, Failure):
                return _failed(reply.answer, reply, session)
            first = first or reply
            predictions[batch] = reply.answer
            constant = constant and bool((reply.answer == reply.answer[0]).all())
        assert first is not None
        extras = [None if isinstance(each.answer, Failure) else each.answer for each in replies]
    on_seen, on_probe = [*extras, None][:2]
    with np.errstate(all="ignore"):
        return _scored(session, first, predictions, constant, on_seen, on_probe)


def _report(verdict: Verdict, message: str, reply: Reply, session: _Session) -> Report:
    return Report(
        verdict=verdict,
        message=message,
        stdout=reply.stdout,
        stdout_cut=reply.stdout_cut,
        figures=[base64.b64encode(figure).decode() for figure in reply.figures],
        method=session.plan.method,
    )


def _failed(failure: Failure, reply: Reply, session: _Session) -> Report:
    report = _report(failure.verdict, failure.message, reply, session)
    report.line, report.traceback = failure.line, failure.traceback
    if failure.verdict is Verdict.INVALID_OUTPUT and failure.message.startswith("expected"):
        report.message += f" (Run splits the {len(session.train):,} training rows.)"
    return report


def _scored(
    session: _Session,
    first: Reply,
    predictions: Floats,
    constant: bool,
    on_seen: Floats | None,
    on_probe: Floats | None,
) -> Report:
    config, train, splits = session.config, session.train, session.plan.splits
    metric = METRICS[config.metric]
    positions = np.concatenate([split.validation for split in splits])
    validation = Answers(train.labels[positions], predictions[positions])
    score = validation.score(metric)
    if not math.isfinite(score):
        return _report(Verdict.INVALID_OUTPUT, OVERFLOW, first, session)

    passes = metric.meets(score, config.target)
    message = (
        f"Validation {metric.label} {metric.written(score)} "
        f"{'meets' if passes else 'misses'} the target of {config.target:g}."
    )
    report = _report(Verdict.PASSED if passes else Verdict.BELOW_TARGET, message, first, session)
    report.score = score
    report.validation = _all_scores(validation, config)
    training = None if on_seen is None else Answers(session.seen.labels, on_seen)
    if training is not None:
        report.training = _all_scores(training, config)
    if len(splits) > 1 and all(len(split.validation) > 1 for split in splits):
        folds = [
            metric.compute(train.labels[split.validation], predictions[split.validation])
            for split in splits
        ]
        report.folds = folds if np.isfinite(folds).all() else []
    _add_plots(report, session, positions, validation, on_probe)
    means = [np.full(len(split.validation), train.labels[split.fit].mean()) for split in splits]
    report.diagnosis = diagnose(
        Evidence(
            config=config,
            train=train,
            validation=validation,
            validation_features=train.features[positions],
            mean_predictions=np.concatenate(means),
            constant=constant and len(positions) > sum(map(len, session.batches)),
            training=training,
            curve=report.curve,
        )
    )
    return report


def _all_scores(answers: Answers, config: Config) -> dict[str, float]:
    names = dict.fromkeys((config.metric, "r2", "mse", "rmse", "mae"))
    scores = {name: answers.score(METRICS[name]) for name in names}
    return {name: score for name, score in scores.items() if math.isfinite(score)}


def _add_plots(
    report: Report,
    session: _Session,
    positions: Indices,
    validation: Answers,
    on_probe: Floats | None,
) -> None:
    sample = np.sort(fixed_order(len(positions))[:_MAX_PLOTTED_ROWS])
    report.fit = Fit(
        actual=validation.actual[sample].tolist(), predicted=validation.predicted[sample].tolist()
    )
    if session.config.window is not None:
        latest = slice(-_MAX_PLOTTED_ROWS, None)
        report.forecast = Forecast(
            step=positions[latest].tolist(),
            actual=validation.actual[latest].tolist(),
            predicted=validation.predicted[latest].tolist(),
        )
    if on_probe is not None and isinstance(session.probe, CurveProbe):
        report.curve = session.probe.curve(on_probe)
    if on_probe is not None and isinstance(session.probe, RelianceProbe):
        report.reliance = session.probe.reliance(on_probe)
