import json

import numpy as np
import pytest
import sklearn.metrics
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from heldout.catalog.config import Config
from heldout.grading.metrics import METRICS
from heldout.grading.replies import Failure, read_reply
from heldout_sandbox.job import Ending, Outcome

seeded = settings(
    derandomize=True, deadline=None, database=None, suppress_health_check=[HealthCheck.too_slow]
)
CONFIG = Config(title="t", label="y", target=1, baseline=0, points=1)
numbers = st.floats(-1e9, 1e9).map(lambda number: round(number, 9))
texts = st.text(st.characters(exclude_categories=()) | st.just("\0"))
complaints = st.fixed_dictionaries(
    {
        "verdict": st.sampled_from(["error", "invalid_output", "memory_limit", "passed"]),
        "message": texts,
        "line": st.none() | st.integers(),
        "traceback": texts,
    }
)
headers = st.fixed_dictionaries(
    {"complaint": st.none() | complaints, "figure_sizes": st.lists(st.integers(-2, 9), max_size=2)}
).map(lambda header: json.dumps(header).encode() + b"\n")
bodies = st.binary() | st.tuples(st.floats(), st.floats()).map(lambda two: np.array(two).tobytes())


@pytest.mark.parametrize("metric", METRICS.values(), ids=list(METRICS))
@seeded
@given(st.lists(st.tuples(numbers, numbers), min_size=2, max_size=30))
def test_metric_agrees_with_scikit_learn(metric, pairs):
    actual, predicted = np.array(pairs).T
    expected = getattr(sklearn.metrics, metric.scikit_learn_function)(actual, predicted)
    assert metric.compute(actual, predicted) == pytest.approx(expected, rel=1e-9)


def test_ranking_ignores_rounding_error_but_not_the_fifth_decimal():
    r2 = METRICS["r2"]
    assert r2.beats(0.90004, 0.90001)
    assert r2.merit(0.9 + 1e-14) == r2.merit(0.9 - 1e-14)
    assert r2.merit(0.99, par=0.94) == r2.merit(0.95, par=0.94)


@settings(seeded, max_examples=300)
@given(headers | st.binary(), bodies, st.binary())
def test_any_result_is_finite_predictions_or_a_storable_failure(header, body, output):
    reply = read_reply(Outcome(Ending.RETURNED, header + body, output), 2, "a\nb", CONFIG)
    assert reply.figures == ()
    if isinstance(reply.answer, Failure):
        assert reply.answer.verdict in ("error", "invalid_output", "memory_limit")
        assert reply.answer.line in (None, 1, 2)
        assert b"\0" not in (reply.answer.message + reply.answer.traceback + reply.stdout).encode()
    else:
        assert np.isfinite(reply.answer).tolist() == [True, True]
