"""Tries one of a folder's own solutions on its hidden rows, for the author's eyes only."""

import math
import time
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from heldout.catalog.challenge import Challenge
from heldout.catalog.rows import Floats
from heldout.grading.metrics import METRICS, OVERFLOW
from heldout.grading.prediction import predict_rows
from heldout.grading.replies import Failure
from heldout.grading.runner import Runner
from heldout_sandbox.job import Job, Outcome


@dataclass(frozen=True)
class Trial:
    """Has either predictions and a score, or a failure."""

    seconds: float  # of the slowest call, since the time limit is per call
    predictions: Floats | None = None
    score: float | None = None
    failure: str | None = None
    line: int | None = None


@dataclass
class _Stopwatch:
    runner: Runner
    slowest: float = 0.0

    def run(self, job: Job) -> Outcome:
        started = time.monotonic()
        outcome = self.runner.run(job)
        self.slowest = max(self.slowest, time.monotonic() - started)
        return outcome

    def run_each(self, jobs: Iterable[Job]) -> Iterator[Outcome]:
        return map(self.run, jobs)


def try_solution(challenge: Challenge, code: str, runner: Runner, *, final: bool = False) -> Trial:
    """Run the code as Submit does, on the test rows or the final ones."""
    rows = challenge.rows.final if final else challenge.rows.test
    assert rows is not None
    stopwatch = _Stopwatch(runner)
    answer = predict_rows(code, challenge, rows, stopwatch)
    if isinstance(answer, Failure):
        return Trial(stopwatch.slowest, failure=answer.message, line=answer.line)
    score = METRICS[challenge.config.metric].compute(rows.labels, answer)
    if not math.isfinite(score):
        return Trial(stopwatch.slowest, failure=OVERFLOW)
    return Trial(stopwatch.slowest, answer, score)
