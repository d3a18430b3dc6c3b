"""Runs a folder's starter, baseline and reference, and holds them against challenge.toml."""

from decimal import Decimal

import numpy as np

from heldout.authoring import luck
from heldout.authoring.report import Findings
from heldout.authoring.trial import Trial, try_solution
from heldout.catalog.challenge import Challenge
from heldout.catalog.folder import SHEET_FILES
from heldout.catalog.rows import Floats
from heldout.grading.metrics import METRICS, SHOWN_DECIMALS
from heldout.grading.practice import practise
from heldout.grading.runner import Runner

STARTER, BASELINE, REFERENCE = (SHEET_FILES[name] for name in ("starter", "baseline", "reference"))
NO_FINAL_TARGET = "With no `final_target`, the final rows do not guard grades against probing."

_SLOW_SHARE = 0.5  # of the time limit: a busy server is easily twice as slow
_FAR_WORSE = 1.25  # times the error that the target allows
_OFTEN_MISSED = 1 / 3
_OFTEN_HELD = 0.01


class SolutionChecks:
    """`unknown` names the keys of challenge.toml that could not be read."""

    def __init__(
        self, challenge: Challenge, runner: Runner, findings: Findings, unknown: frozenset[str]
    ) -> None:
        self.unknown = unknown
        self.challenge, self.runner, self.findings = challenge, runner, findings
        self.config, self.figures = challenge.config, findings.figures
        self.metric = METRICS[self.config.metric]

    def run(self) -> Floats | None:
        """Answers with the reference's predictions for the test rows, if it works."""
        if not self.findings.has_error_in(STARTER):
            self._starter()
        if not self.findings.has_error_in(BASELINE):
            self._baseline()
        return None if self.findings.has_error_in(REFERENCE) else self._reference()

    def _starter(self) -> None:
        trial = self._try(self.challenge.sheet.starter)
        self.figures.starter = trial.score
        if trial.score is not None:
            self._must_miss(STARTER, "starter", trial.score)
        elif "NotImplementedError" not in str(trial.failure):
            message = f"A learner's first Run will fail. {trial.failure}"
            self.findings.warn(STARTER, message, trial.line)

    def _baseline(self) -> None:
        if self.challenge.sheet.baseline is None:
            self.findings.warn(BASELINE, "Without this file, `baseline` cannot be checked.")
            return
        trial = self._try(self.challenge.sheet.baseline)
        self.figures.baseline = trial.score
        if trial.score is None:
            self.findings.error(BASELINE, f"The baseline fails. {trial.failure}", trial.line)
            return
        self._must_miss(BASELINE, "baseline", trial.score)
        stated, measured = self.config.baseline, self.metric.clamped(trial.score)
        if "baseline" not in self.unknown and abs(measured - stated) > self._rounding_of(stated):
            message = f"`baseline` is {stated:g}, but {BASELINE} scores {measured:.5g}."
            self.findings.about_key("baseline", message, "error")

    def _reference(self) -> Floats | None:
        code = self.challenge.sheet.reference
        if code is None:
            self.findings.warn(REFERENCE, "Without this file, nothing shows the target can be met.")
            return None
        trial = self._try(code)
        if trial.score is None or trial.predictions is None:
            self.findings.error(REFERENCE, f"The reference fails. {trial.failure}", trial.line)
            return None
        self.figures.reference = trial.score
        self._speed(code, trial.seconds)
        if "target" in self.unknown:
            return trial.predictions
        passes = self._must_pass(trial.score)
        self._luck(trial.predictions, passes)
        self._practice(code, passes)
        if self.challenge.rows.final is not None:
            self._final_rows(code, trial.predictions, passes)
        return trial.predictions

    def _try(self, code: str, final: bool = False) -> Trial:
        return try_solution(self.challenge, code, self.runner, final=final)

    def _scores(self, score: float) -> str:
        return f"scores {self.metric.label} {score:.5g}"

    def _must_miss(self, file: str, name: str, score: float) -> None:
        if "target" not in self.unknown and self.metric.meets(score, self.config.target):
            self.findings.error(
                file,
                f"The {name} {self._scores(score)} and so passes: the target of "
                f"{self.config.target:g} asks for nothing.",
            )

    def _rounding_of(self, stated: float) -> float:
        """How far a figure written to so many decimals may be from the score."""
        exponent = min(int(Decimal(repr(stated)).normalize().as_tuple().exponent), 0)
        coarsest = max(0.005 * self.metric.perfect, 0.05 * abs(stated))
        return max(min(0.501 * 10.0**exponent, coarsest), 0.001 * abs(stated), 1e-12)

    def _must_pass(self, score: float) -> bool:
        target, ceiling = self.config.target, self.config.ceiling
        said = f"The reference {self._scores(score)}"
        if not self.metric.perfect and 0 < target < 10.0 ** (1 - SHOWN_DECIMALS):
            message = (
                f"Scores are shown to {SHOWN_DECIMALS} decimals, too few for a target of "
                f"{target:g}. Give the label in a smaller unit."
            )
            self.findings.about_key("target", message)
        if not self.metric.meets(score, target):
            self.findings.error(REFERENCE, f"{said} and misses the target of {target:g}.")
        elif ceiling is not None and self.metric.beats(score, ceiling):
            self.findings.error(REFERENCE, f"{said}, past the ceiling of {ceiling:g}: it is held.")
        else:
            return True
        return False

    def _speed(self, code: str, seconds: float) -> None:
        limit = self.config.time_limit_seconds
        if seconds > limit * _SLOW_SHARE:  # perhaps it only waited for a core
            seconds = min(seconds, self._try(code).seconds)
        self.figures.reference_seconds = round(seconds, 3)
        if seconds > limit * _SLOW_SHARE:
            self.findings.warn(
                REFERENCE,
                f"The reference takes {seconds:.1f} s, near the time limit of {limit:g} s, and "
                "may run out of time on a busy server. Raise `time_limit_seconds`.",
            )

    def _luck(self, predictions: Floats, passes: bool) -> None:
        metric, labels, ceiling = self.metric, self.challenge.rows.test.labels, self.config.ceiling
        scores = luck.resampled_scores(metric, labels, predictions)
        samples = f"of other samples of {len(labels):,} hidden rows"
        missed = luck.chance_of_missing(metric, scores, self.config.target)
        self.figures.chance_of_missing_target = missed
        if passes and missed > _OFTEN_MISSED:
            self.findings.about_key(
                "target",
                f"Luck decides: the reference would miss the target on {missed:.0%} {samples}. "
                f"Add hidden rows, or ease it towards {luck.safe_target(metric, scores, 0.1):g}.",
            )
        if ceiling is not None:
            held = luck.chance_of_beating(metric, scores, ceiling)
            self.figures.chance_of_passing_ceiling = held
            if passes and held > _OFTEN_HELD:
                self.findings.about_key(
                    "ceiling",
                    f"Honest work may be held: the reference would pass the ceiling by luck on "
                    f"{held:.0%} {samples}. Try {luck.safe_ceiling(metric, scores):g}.",
                )

    def _practice(self, code: str, passes: bool) -> None:
        report = practise(code, self.challenge, self.runner)
        self.figures.reference_practice = report.score
        allowed = luck.shortfall(self.metric, self.config.target)
        if report.score is None:
            message = f"The reference fails in a practice run. {report.message}"
            self.findings.error(REFERENCE, message, report.line)
        elif passes and luck.shortfall(self.metric, report.score) > allowed * _FAR_WORSE + 1e-9:
            self.findings.warn(
                REFERENCE,
                f"In a practice run the reference {self._scores(report.score)}, far from the "
                f"target of {self.config.target:g}, so Run will turn learners away from a right "
                "answer. Add training rows or ease the target.",
            )

    def _final_rows(self, code: str, on_test: Floats, passes: bool) -> None:
        trial, stated = self._try(code, final=True), self.config.final_target
        if trial.score is None or trial.predictions is None:
            message = f"The reference fails on the final rows. {trial.failure}"
            self.findings.error(REFERENCE, message, trial.line)
            return
        safe = luck.lenient_final_target(self.challenge, on_test, trial.predictions)
        self.figures.reference_final, self.figures.calibrated_final_target = trial.score, safe
        advice = f"Set `final_target = {safe:g}`."
        if stated is not None and not self.metric.meets(trial.score, stated):
            message = f"On the final rows the reference {self._scores(trial.score)} and misses"
            self.findings.about_key("final_target", f"{message} {stated:g}. {advice}", "error")
        elif stated is None and passes:
            self.findings.about_key("final_target", f"{NO_FINAL_TARGET} {advice}")
        # The tolerance keeps a pasted value from being questioned on another machine.
        elif stated is not None and (
            luck.shortfall(self.metric, stated) < 0.98 * luck.shortfall(self.metric, safe)
        ):
            message = f"Honest work that meets the target could miss {stated:g} on the final rows."
            self.findings.about_key("final_target", f"{message} {advice}")
        elif stated is not None and passes:
            self._final_rows_must_guard(stated)

    def _final_rows_must_guard(self, final_target: float) -> None:
        rows = self.challenge.rows
        assert rows.final is not None
        guess = np.full(len(rows.final), rows.train.labels.mean())
        if self.metric.meets(self.metric.compute(rows.final.labels, guess), final_target):
            self.findings.about_key(
                "final_target",
                f"Predicting the training mean meets {final_target:g} on the final rows, so they "
                "do not guard grades against probing. More hidden rows allow a stricter value.",
            )
