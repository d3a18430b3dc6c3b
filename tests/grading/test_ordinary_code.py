import warnings

import numpy as np
import pytest
from sklearn.utils import all_estimators
from threadpoolctl import threadpool_limits

from heldout.grading.practice import practise
from heldout.grading.prediction import Call, run_calls
from heldout.grading.replies import Failure
from heldout.grading.submit import grade

REGRESSOR = """
import numpy as np, {module}
from sklearn.linear_model import Ridge
from sklearn.utils import get_tags

def predict(X: np.ndarray, y: np.ndarray, test_X: np.ndarray):
    np.random.seed(1)
    model = {module}.{name}({arguments})
    if "n_jobs" in model.get_params():
        model.set_params(n_jobs={jobs})
    tags = get_tags(model)
    if not tags.input_tags.two_d_array:
        return model.fit(X[:, 0], y).predict(np.clip(test_X[:, 0], X[:, 0].min(), X[:, 0].max()))
    if not tags.target_tags.single_output or {name!r} in ("CCA", "PLSCanonical"):
        return model.fit(X, np.column_stack([y, X[:, 1] ** 2])).predict(test_X)[:, 0]
    return model.fit(X, y).predict(test_X)
"""
ARGUMENTS = {
    "MultiOutputRegressor": "Ridge()",
    "RegressorChain": "Ridge()",
    "StackingRegressor": "[('ridge', Ridge())]",
    "VotingRegressor": "[('ridge', Ridge())]",
}


@pytest.fixture
def answer(sandbox):
    def call(code, challenge):
        calls = [Call(challenge.rows.train, challenge.rows.test)]
        (reply,) = run_calls(code, challenge.config, calls, sandbox)
        assert not isinstance(reply.answer, Failure), reply.answer
        return reply.answer

    return call


@pytest.mark.parametrize(("name", "kind"), all_estimators("regressor"))
def test_regressor_predicts_as_it_does_outside(name, kind, made, answer):
    features = np.random.default_rng(0).uniform(size=(50, 3))
    challenge = made(features, 1 + features @ [1, 2, 3], hidden=10, time_limit_seconds=60)
    parts = {"module": kind.__module__, "name": name, "arguments": ARGUMENTS.get(name, "")}
    train, test, outside = challenge.rows.train, challenge.rows.test, {}
    exec(REGRESSOR.format(**parts, jobs=1), outside)
    with warnings.catch_warnings(action="ignore"), threadpool_limits(1):
        expected = outside["predict"](train.features.copy(), train.labels, test.features.copy())
    inside = answer(REGRESSOR.format(**parts, jobs=-1), challenge)
    np.testing.assert_allclose(inside, expected, rtol=1e-9)


@pytest.mark.parametrize(
    "returned",
    [
        "(n for n in range(15))",
        "[[n] for n in range(15)]",
        "[np.array([n]) for n in range(15)]",
        "np.matrix(np.arange(15)).T",
        "pd.DataFrame({'y': range(15)}, index=range(15, 0, -1))",
        "pd.Series(range(15), dtype='Int64')",
        "map(__import__('decimal').Decimal, range(15))",
        "np.arange(30, dtype='float32')[::2] / 2",
    ],
)
def test_any_ordinary_container_is_read_by_position(returned, solution, quadratic, answer):
    assert answer(solution(f"return {returned}"), quadratic).tolist() == list(range(15))


@pytest.mark.parametrize(
    ("annotation", "kind"),
    [
        ("list[np.ndarray]", "list"),
        ("np.ndarray | None", "ndarray"),
        ("np.typing.NDArray[np.float64]", "ndarray"),
        ("np.array", "ndarray"),
        ("'numpy.ndarray'", "ndarray"),
        ("pd.DataFrame", "DataFrame"),
        ("pd.Series", "Series"),
    ],
)
def test_annotation_chooses_the_type(annotation, kind, solution, quadratic, answer):
    body = f"return [type(each).__name__ == {kind!r} for each in (X, y, T)] * 5"
    parameters = f"X: {annotation}, y: {annotation}, T: {annotation}"
    assert answer(solution(body, parameters), quadratic).all()


@pytest.mark.parametrize("annotation", ["list", "np.ndarray", "pd.DataFrame"])
def test_text_stays_text_and_empty_cells_are_nan(annotation, solution, made, answer):
    features = [[0, 1], [1, 2], [2, np.nan], [np.nan, 4.5]]
    challenge = made(features, range(4), hidden=2, words={0: ("a", "b", "c")})
    body = "return [str(np.array(T, dtype=object).tolist()) == \"[['c', nan], [nan, 4.5]]\"] * 2"
    assert answer(solution(body, f"X, y, T: {annotation}"), challenge).all()


def test_same_code_gets_the_same_score(solution, quadratic, sandbox):
    body = """
        import random
        first, second = np.random.default_rng(), np.random.default_rng()
        assert first.random() != second.random()
        own = [random.Random().random() for _ in range(15)]
        assert len(set(own)) == 15 and random.Random(1).random() == 0.13436424411240122
        random.seed()
        return first.random(15) + own + np.random.rand(15) + random.random() + hash("a") % 7
    """
    scores = {grade(solution(body), quadratic, sandbox).score for _ in range(3)}
    assert len(scores) == 1
    assert None not in scores


def test_threads_pickle_and_warnings_work(polynomial, quadratic, sandbox):
    first = """
        import concurrent.futures, inspect, pickle, warnings
        assert pickle.loads(pickle.dumps(predict)) is predict
        assert "pickle" in inspect.getsource(predict)
        assert list(concurrent.futures.ThreadPoolExecutor(4).map(abs, [-1, -2])) == [1, 2]
        warnings.warn("careful")
    """
    report = practise("\ufeff" + polynomial(2, first), quadratic, sandbox)
    assert report.verdict == "passed", report.message
    assert report.stdout.count("UserWarning: careful") == 1


def test_common_fits_import_nothing_in_the_child(solution, quadratic, answer):
    body = """
        before = set(sys.modules)
        from sklearn.linear_model import LinearRegression
        predictions = LinearRegression().fit(train_X, train_y).predict(test_X)
        assert set(sys.modules) == before, set(sys.modules) - before
        return predictions
    """
    assert len(answer(solution(body), quadratic)) == 15
