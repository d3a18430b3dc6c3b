"""What the first trail's pages claim."""

import numpy as np
from pytest import approx

from heldout.grading.metrics import METRICS


def test_the_line_by_hand_is_the_librarys_line_and_needs_no_import(lesson):
    it = lesson("least-squares-by-hand")
    assert "import" not in it.sheet.reference
    assert it.submit(it.sheet.reference).score == approx(it.score("LinearRegression()"))


def test_a_spring_without_an_intercept_misses(lesson):
    it = lesson("least-squares-by-hand")
    assert it.verdicts(it.model("LinearRegression(fit_intercept=False)")) == {"below_target"}


def test_noisy_quadratic_has_its_published_terms(lesson):
    it = lesson("noisy-quadratic")
    config = it.config
    assert (len(it.rows.train), len(it.rows.test)) == (30, 15)
    assert (config.baseline, config.target, config.points) == (0.26, 0.88, 25)
    assert (config.difficulty, config.timed_run_minutes) == ("Medium", 10)


def test_a_quadratic_reaches_the_noise_floor(lesson):
    it = lesson("noisy-quadratic")
    assert it.score("polynomial(2)") == approx(0.94, abs=0.005)
    assert it.run(it.sheet.reference).training["mse"] == approx(0.24, abs=0.02)
    assert np.std(it.rows.final.labels - it.true_curve(it.rows.final)) == approx(0.5, abs=0.03)


def test_the_training_mean_scores_at_or_a_little_below_zero(lesson):
    it = lesson("noisy-quadratic")
    assert -0.05 < it.submit(it.sheet.starter).score <= 0


def test_a_lines_residuals_are_positive_at_the_ends_and_negative_between(lesson):
    train = lesson("noisy-quadratic").rows.train
    x = train.features[:, 0]
    residuals = train.labels - np.polyval(np.polyfit(x, train.labels, 1), x)
    assert (residuals[abs(x) > 2.3] > 0).all() and (residuals[abs(x) < 1] < 0).all()


def test_needless_powers_lower_the_training_error_and_the_score(lesson):
    it = lesson("noisy-quadratic")
    plain, needless = (it.run(it.model(f"polynomial({degree})")) for degree in (2, 10))
    assert needless.training["mse"] < plain.training["mse"]
    assert needless.score < plain.score


def test_ten_times_the_starters_rate_explodes(lesson):
    it = lesson("gradient-descent")
    assert it.run(it.sheet.starter.replace("1e-8", "1e-7")).verdict == "invalid_output"


def test_the_ravine_is_millions_of_times_more_curved_across_than_along(lesson):
    features = lesson("gradient-descent").rows.train.features
    assert np.linalg.cond(features.T @ features) > 1e7


def test_every_variant_of_descent_reaches_least_squares_once_scaled(lesson):
    it = lesson("gradient-descent")
    exact = it.score("LinearRegression()")
    for batch_size, rate in [(1, 0.01), (32, 0.1), (1000, 0.1)]:
        code = f"{it.sheet.reference}\nBATCH_SIZE, RATE = {batch_size}, {rate}"
        assert it.submit(code).score == approx(exact, abs=0.002)


def test_robust_fits_pass_and_pay_for_it_in_rmse(lesson):
    it = lesson("outliers")
    plain = it.run(it.sheet.starter).validation
    for steps in ["QuantileRegressor(alpha=0)", "HuberRegressor()"]:
        assert it.verdicts(it.model(steps)) == {"passed"}
        robust = it.run(it.model(steps)).validation
        assert robust["mae"] < plain["mae"] and robust["rmse"] > plain["rmse"]


def test_the_default_penalty_spoils_a_median_line(lesson):
    it = lesson("outliers")
    assert it.score("QuantileRegressor()") > it.score("QuantileRegressor(alpha=0)")


def test_one_delivery_in_seven_is_about_an_hour_late(lesson):
    it = lesson("outliers")
    delays = it.rows.test.labels - it.true_curve(it.rows.test)
    assert np.mean(delays > 20) == approx(1 / 7, abs=0.01)
    assert delays[delays > 20].mean() == approx(60, abs=3)


def test_the_table_of_five_deliveries_is_right(lesson):
    times = np.array([20.0, 21, 22, 23, 84])
    for name, quote in [("mean", times.mean()), ("median", np.median(times))]:
        mae, rmse = (METRICS[each].compute(times, np.full(5, quote)) for each in ("mae", "rmse"))
        row = f"| the {name}, {quote:g} | {mae:.1f} | {rmse:.1f} |"
        assert row in lesson("outliers").sheet.statement
