"""What the third trail's pages claim."""

from dataclasses import replace

import numpy as np
import pytest
from pytest import approx
from sklearn.linear_model import LinearRegression
from sklearn.metrics import r2_score

RIDGE = "StandardScaler(), RidgeCV(np.logspace(-2, 3, 20))"
COMPONENTS = "StandardScaler(), PCA(5), LinearRegression()"
SELECTION = "SelectKBest(f_regression, k=5), LinearRegression()"
EXPANSION = (
    "columns(lambda x: [x, np.sin(x), np.cos(x), x**2, x**3]), "
    "StandardScaler(), PolynomialFeatures(3)"
)


def median_score(draws, steps):
    return np.median([draw.score(steps) for draw in draws])


def test_training_error_falls_with_the_degree_and_only_the_second_passes(lesson):
    it = lesson("choose-the-degree")
    codes = [f"{it.sheet.starter}\nDEGREES = [{degree}]" for degree in (1, 2, 5, 12)]
    training = [it.run(code).training["mse"] for code in codes]
    assert training == sorted(training, reverse=True)
    missed = {"below_target"}
    assert [it.verdicts(code) for code in codes] == [missed, {"passed"}, missed, missed]
    assert it.submit(it.sheet.starter).score == it.submit(codes[-1]).score


def test_the_expansion_beats_the_true_curve_in_training_and_then_goes_negative(lesson):
    it = lesson("perfect-score-warning")
    truth = r2_score(it.rows.final.labels, it.true_curve(it.rows.final))
    assert truth == approx(0.96, abs=0.005)
    starter, reference = it.run(it.sheet.starter), it.run(it.sheet.reference)
    assert starter.training["r2"] > 0.98
    assert starter.training["r2"] > reference.training["r2"]
    assert starter.score < 0 and it.submit(it.sheet.starter).score < 0
    assert "of 55 columns" in reference.stdout


def test_the_same_expansion_is_perfect_without_noise(lesson):
    starter = lesson("perfect-score-warning").sheet.starter
    assert lesson("f1-rising-wave").submit(starter).score == approx(1, abs=0.0005)


@pytest.mark.parametrize(
    ("name", "steps"),
    [
        ("perfect-score-warning", f"{EXPANSION}, {RIDGE}"),
        ("perfect-score-warning", f"{EXPANSION}, StandardScaler(), LassoCV()"),
        ("noise-column-coefficients", "StandardScaler(), LassoCV()"),
        ("noise-column-coefficients", "SelectKBest(f_regression, k=3), LinearRegression()"),
        ("correlated-inputs", RIDGE),
        ("correlated-inputs", COMPONENTS),
        ("correlated-inputs", SELECTION),
    ],
)
def test_each_suggested_cure_passes_in_run_and_submit(lesson, name, steps):
    it = lesson(name)
    assert it.verdicts(it.model(steps)) == {"passed"}


def driving_columns(rows):
    """Where x and x sin x are among the shuffled columns."""
    spreads = np.argsort(rows.features.std(axis=0))
    wave, x = spreads[-4:-2]
    assert np.corrcoef(rows.features[:, x] ** 3, rows.features[:, spreads[-1]])[0, 1] > 0.999
    return x, wave


def test_a_noise_column_outweighs_the_columns_that_drive_the_label(lesson):
    rows = lesson("noise-column-coefficients").rows
    weights = abs(LinearRegression().fit(rows.train.features, rows.train.labels).coef_)
    noise = abs(rows.final.features.std(axis=0) - 1) < 0.15
    assert noise.sum() == 10
    assert weights[noise].max() > 5 * weights[list(driving_columns(rows.final))].max()


def test_the_lasso_leans_most_on_the_two_true_columns(lesson):
    it = lesson("noise-column-coefficients")
    leaning = sorted(it.run(it.sheet.reference).reliance, key=lambda each: each.effect)
    true_columns = {it.rows.final.columns[at] for at in driving_columns(it.rows.final)}
    assert {each.column for each in leaning[-2:]} == true_columns


def test_typical_scores_among_noise_columns(lesson):
    draws = [lesson("noise-column-coefficients").drawn(seed) for seed in range(40)]
    assert median_score(draws, "LinearRegression()") == approx(0.13, abs=0.15)
    assert median_score(draws, "StandardScaler(), LassoCV(alphas=30)") == approx(0.62, abs=0.04)
    truths = []
    for test in (draw.rows.test for draw in draws):
        x, wave = driving_columns(test)
        truths.append(r2_score(test.labels, 2 * test.features[:, x] + test.features[:, wave]))
    assert np.median(truths) == approx(0.72, abs=0.015)


def test_ten_noise_columns_explain_much_of_24_rows():
    draws = np.random.default_rng(0).normal(size=(400, 24, 11))
    scores = [LinearRegression().fit(d[:, 1:], d[:, 0]).score(d[:, 1:], d[:, 0]) for d in draws]
    assert np.mean(scores) == approx(0.43, abs=0.02)


@pytest.fixture(scope="module")
def correlated_draws(lesson):
    return [lesson("correlated-inputs").drawn(seed) for seed in range(40)]


def noise_alone(draw):
    """The same draw with the signal, a sum over the first five columns, taken out."""
    final = draw.rows.final
    signal = LinearRegression().fit(final.features[:, :5], final.labels)
    train, test = (
        replace(rows, labels=rows.labels - signal.predict(rows.features[:, :5]))
        for rows in (draw.rows.train, draw.rows.test)
    )
    return draw.with_rows(replace(draw.rows, train=train, test=test))


def test_typical_scores_on_correlated_inputs(correlated_draws):
    assert median_score(correlated_draws, "LinearRegression()") == approx(0.21, abs=0.15)
    assert median_score(correlated_draws, RIDGE) == approx(0.74, abs=0.03)
    assert median_score(correlated_draws, COMPONENTS) == approx(0.68, abs=0.04)


def test_without_signal_mse_falls_while_r2_collapses(lesson, correlated_draws):
    def cells(draws, scores):
        variances = np.array([draw.rows.test.labels.var() for draw in draws])
        mse, r2 = np.median((1 - np.array(scores)) * variances), np.median(scores)
        return f"| {mse:.2f} | {r2:.2f} |".replace("-", "−")

    empty = [noise_alone(draw) for draw in correlated_draws]
    truths = [
        1 - without.rows.test.labels.var() / draw.rows.test.labels.var()
        for draw, without in zip(correlated_draws, empty, strict=True)
    ]
    statement = lesson("correlated-inputs").sheet.statement
    assert f"the true formula {cells(correlated_draws, truths)}" in statement
    for label, draws in [("signal + noise", correlated_draws), ("noise alone", empty)]:
        scores = [draw.score(RIDGE) for draw in draws]
        assert f"| {label} | ridge {cells(draws, scores)}" in statement
    assert median_score(empty[:10], COMPONENTS) < 0 and median_score(empty[:10], SELECTION) < 0


def test_keeping_every_component_is_least_squares_again(lesson):
    it = lesson("correlated-inputs")
    assert it.score("PCA(), LinearRegression()") == approx(it.config.baseline, abs=1e-4)
