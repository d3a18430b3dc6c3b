"""Calls `predict` through a runner, and gets predictions for a set of rows."""

import hashlib
import json
from collections.abc import Callable, Generator, Iterable
from contextlib import closing
from dataclasses import dataclass
from functools import lru_cache
from weakref import WeakKeyDictionary

import numpy as np

from heldout.catalog.challenge import Challenge
from heldout.catalog.config import Config
from heldout.catalog.rows import Floats, Indices, Rows
from heldout.grading.inside import wire
from heldout.grading.replies import Failure, Reply, read_reply
from heldout.grading.runner import Runner
from heldout_sandbox.inputs import shareable
from heldout_sandbox.job import Job

MAX_STDOUT_BYTES = 64 * 1024

# Training rows are copied for the sandbox once, however many calls use them.
_shared: WeakKeyDictionary[Rows, tuple[memoryview, memoryview]] = WeakKeyDictionary()


@dataclass(frozen=True)
class Call:
    """One call of `predict`. The labels of `test` stay behind."""

    train: Rows
    test: Rows
    watched: bool = False  # keep its prints, and where it was at the time limit
    draw_figures: bool = False


def run_calls(
    code: str, config: Config, calls: Iterable[Call], runner: Runner
) -> Generator[Reply, None, None]:
    """Replies in order, each from a fresh process. Closing the generator abandons the rest."""
    counts: list[int] = []

    def jobs() -> Iterable[Job]:
        for call in calls:
            counts.append(len(call.test))
            yield _job(code, config, call)

    outcomes = runner.run_each(jobs())
    try:
        for index, outcome in enumerate(outcomes):
            yield read_reply(outcome, counts[index], code, config)
    finally:
        if isinstance(outcomes, Generator):
            outcomes.close()


def predict_rows(code: str, challenge: Challenge, rows: Rows, runner: Runner) -> Floats | Failure:
    """Predictions for hidden `rows`, in their order, from code trained on every training row.

    The text of a failure may quote those rows, so it is not for learners.
    """
    batches = _secret_batches(challenge.rows.digest, len(rows), challenge.config.window)
    calls = (Call(challenge.rows.train, rows.take(batch)) for batch in batches)
    predictions = np.empty(len(rows))
    with closing(run_calls(code, challenge.config, calls, runner)) as replies:
        for reply, batch in zip(replies, batches, strict=True):
            if isinstance(reply.answer, Failure):
                return reply.answer
            predictions[batch] = reply.answer
    return predictions


def shuffled_batches(
    count: int, window: int | None, order: Callable[[int], Indices]
) -> list[Indices]:
    """Positions to predict together.

    The label of a windowed row is an input of the next `window` rows, so those never share its
    batch. Shuffling keeps a row's position from standing in for its date or its label.
    """
    stride = (window or 0) + 1
    batches = [np.arange(start, count, stride) for start in range(min(stride, count))]
    return [batch[order(len(batch))] for batch in batches]


@lru_cache(maxsize=64)
def _secret_batches(digest: str, count: int, window: int | None) -> list[Indices]:
    """The same for the same rows, and unknown to anybody who lacks the hidden labels."""
    seed = hashlib.sha256(f"shuffle {digest}".encode()).digest()
    return shuffled_batches(count, window, np.random.default_rng(int.from_bytes(seed)).permutation)


def _job(code: str, config: Config, call: Call) -> Job:
    request = wire.Request(
        code=code,
        columns=call.train.columns,
        label=config.label,
        train_words=list(call.train.words.items()),
        test_words=list(call.test.words.items()),
        draw_figures=call.draw_figures,
    )
    if call.train not in _shared:
        features, labels = _raw(call.train.features), _raw(call.train.labels)
        _shared[call.train] = shareable(features), shareable(labels)
    figure_bytes = wire.MAX_FIGURES * wire.MAX_FIGURE_BYTES if call.draw_figures else 0
    return Job(
        entry=wire.ENTRY,
        inputs=(json.dumps(request).encode(), *_shared[call.train], _raw(call.test.features)),
        time_limit_seconds=config.time_limit_seconds,
        memory_limit_mb=config.memory_limit_mb,
        max_result_bytes=wire.MAX_HEADER_BYTES + figure_bytes + call.test.labels.nbytes,
        max_output_bytes=MAX_STDOUT_BYTES if call.watched else 0,
        want_stack=call.watched,
    )


def _raw(array: Floats) -> memoryview:
    return np.ascontiguousarray(array, dtype=np.float64).data.cast("B")
