import base64
import sys

import numpy as np
import pytest

from heldout.grading.local import LocalRunner
from heldout.grading.practice import practise

LINE = """
    from sklearn.linear_model import LinearRegression
    return LinearRegression().fit(train_X, train_y).predict(test_X)
"""
NEAREST = "return [train_y[np.abs(np.subtract(train_X, row)).sum(1).argmin()] for row in test_X]"


def kinds(report):
    return [finding.kind for finding in report.diagnosis]


def test_few_rows_get_five_pooled_folds_and_a_curve(polynomial, quadratic, sandbox):
    report = practise(polynomial(2, "print('hello')"), quadratic, sandbox)
    assert (report.verdict, report.stdout, report.diagnosis) == ("passed", "hello\n", [])
    assert len(report.folds) == 5
    assert sorted(report.fit.actual) == sorted(quadratic.rows.train.labels)
    assert set(report.training) == set(report.validation) == {"r2", "mse", "rmse", "mae"}
    assert report.training["mse"] < report.validation["mse"]
    assert report.curve.x[0] < -3 < 3 < report.curve.x[-1]


def test_many_rows_get_one_split_and_a_bar_per_column(solution, made, sandbox):
    features = np.random.default_rng(0).normal(size=(5000, 3))
    challenge = made(features, features @ [3, 0, -1])
    report = practise(solution(LINE), challenge, sandbox)
    assert (report.folds, len(report.fit.actual)) == ([], 500)
    assert [bar.effect for bar in report.reliance] == pytest.approx([3, 0, 1], abs=0.4)
    assert len(practise(solution(LINE), challenge, sandbox, folds=True).folds) == 5


@pytest.mark.parametrize("folds", [False, True])
def test_a_series_is_fitted_on_its_past_only(folds, solution, made, sandbox):
    challenge = made(range(320), range(1, 321), window=1)
    code = solution("return [row[0] + (row[0] > np.max(train_X)) for row in test_X]")
    report = practise(code, challenge, sandbox, folds=folds)
    assert report.score == 1
    assert report.forecast.step == list(range(150 if folds else 240, 300))


def test_copies_of_a_row_do_not_straddle_the_split(solution, made, sandbox):
    features, labels = np.tile(np.random.default_rng(0).normal(size=(2, 60)), 3)
    assert practise(solution(NEAREST), made(features, labels), sandbox).score < 0


def test_repeated_doses_are_not_held_back_whole(solution, made, sandbox):
    doses = np.tile(np.arange(6), 20)
    labels = doses % 2 + np.random.default_rng(0).normal(0, 0.01, len(doses))
    assert practise(solution(NEAREST), made(doses, labels), sandbox).verdict == "passed"


def test_a_failed_probe_loses_only_the_plot(polynomial, quadratic, sandbox):
    report = practise(polynomial(2, "assert np.max(test_X) <= 3"), quadratic, sandbox)
    assert (report.verdict, report.curve) == ("passed", None)
    assert report.training


def test_shown_saved_and_open_figures_are_each_kept_once(polynomial, quadratic, tuned, sandbox):
    first = """
        import matplotlib.pyplot as plt
        plt.plot([1, 2]); plt.savefig("fit.png"); plt.show()
        plt.title("$\\\\broken$"); plt.show()
        plt.figure(figsize=(200, 20)); plt.plot([2, 1])
    """
    report = practise(polynomial(2, first), tuned(quadratic, time_limit_seconds=60), sandbox)
    assert report.verdict == "passed"
    assert [base64.b64decode(figure)[1:4] for figure in report.figures] == [b"PNG"] * 2
    assert "could not be drawn" in report.stdout


def test_each_diagnosis_is_drawn_by_its_mistake(
    solution, polynomial, quadratic, tuned, made, sandbox
):
    chance = np.random.default_rng(0)
    x = chance.uniform(-3, 3, 150)
    spoilt = made(x, x + chance.normal(0, 0.1, 150) + 30 * (np.arange(150) % 50 == 0))
    cases = {
        "constant": (solution("return [np.mean(train_y)] * len(test_X)"), quadratic),
        "worse_than_mean": (solution("return -np.square(test_X)"), quadratic),
        "underfitting": (polynomial(1), quadratic),
        "curvature": (polynomial(1), quadratic),
        "overfitting": (solution(NEAREST), made(x, x + chance.normal(size=150), target=0.7)),
        "outliers": (polynomial(1), spoilt),
        "wild_extrapolation": (polynomial(14), quadratic),
        "too_few_rows": (polynomial(2), tuned(quadratic, target=0.95)),
    }
    for kind, (code, challenge) in cases.items():
        assert kind in kinds(practise(code, challenge, sandbox))


def test_overfitting_is_not_blamed_on_a_bug(polynomial, quadratic, sandbox):
    report = practise(polynomial(16), quadratic, sandbox)
    assert kinds(report)[:2] == ["overfitting", "worse_than_mean"]
    assert "test_X" not in report.diagnosis[1].text


def test_a_harder_period_of_a_series_is_not_overfitting(solution, made, sandbox):
    steps = np.random.default_rng(0).normal(size=1021) * np.where(np.arange(1021) < 800, 1, 1.5)
    days = steps.cumsum()
    challenge = made(days[:-1], days[1:], window=1, metric="rmse", target=1.2)
    report = practise(solution("return test_X"), challenge, sandbox)
    assert report.training["rmse"] < 1.2 < report.validation["rmse"]
    assert "overfitting" not in kinds(report)


def test_local_practice_gives_the_servers_report(solution, quadratic, sandbox, capsys):
    code = solution("print('hello')\nreturn np.square(test_X) + np.random.default_rng().random()")
    local = practise(code, quadratic, LocalRunner("mine.py"))
    assert capsys.readouterr().out == "hello\n" * 5
    assert local == practise(code, quadratic, sandbox).model_copy(update={"stdout": ""})


def test_local_practice_debugs_the_real_file(solution, quadratic, tmp_path, monkeypatch):
    path, stops = tmp_path / "mine.py", []
    monkeypatch.setattr(sys, "breakpointhook", lambda: stops.append(sys._getframe(1).f_code))
    report = practise(solution("breakpoint()\n1 / 0"), quadratic, LocalRunner(path))
    assert [stop.co_filename for stop in stops] == [str(path)]
    assert f'"{path}", line 4' in report.traceback


def test_a_practice_score_is_stated_however_bad(solution, quadratic, sandbox):
    report = practise(solution("return [1000] * len(test_X)"), quadratic, sandbox)
    assert report.score < -1000
    assert f"{report.score:.4f} misses" in report.message
