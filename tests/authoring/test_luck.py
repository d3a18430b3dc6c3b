import numpy as np
import pytest
from sklearn.ensemble import ExtraTreesRegressor
from sklearn.linear_model import Ridge
from sklearn.neighbors import KNeighborsRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import PolynomialFeatures

from heldout.authoring import luck
from heldout.authoring.generator import generate_rows
from heldout.catalog.challenge import Challenge
from heldout.catalog.folder import load_challenge
from heldout.grading.metrics import METRICS
from heldout.paths import BUNDLED_CHALLENGES
from support.drafts import write_draft


@pytest.mark.parametrize("count", [200, 50_000])
def test_the_bootstrap_spread_matches_theory(count):
    errors = np.random.default_rng(0).normal(size=count)
    scores = luck.resampled_scores(METRICS["mse"], errors, np.zeros(count))
    assert scores.mean() == pytest.approx(np.mean(errors**2), rel=0.01)
    assert scores.std() == pytest.approx(np.std(errors**2) / np.sqrt(count), rel=0.1)


@pytest.mark.parametrize("metric", METRICS.values(), ids=METRICS)
def test_a_safe_target_is_missed_as_rarely_as_asked(metric):
    actual, noise = np.random.default_rng(0).normal(size=(2, 100))
    scores = luck.resampled_scores(metric, actual + 10, actual + 10 + noise / 3)
    assert (
        0.07 <= luck.chance_of_missing(metric, scores, luck.safe_target(metric, scores, 0.1)) <= 0.1
    )
    assert luck.chance_of_beating(metric, scores, luck.safe_ceiling(metric, scores)) == 0


def test_there_is_no_final_target_without_final_rows(tmp_path, sandbox):
    assert luck.calibrate_final_target(load_challenge(write_draft(tmp_path)), sandbox) is None


def test_the_final_target_spares_honest_work_and_stops_a_probed_line(sandbox):
    sheet, r2 = load_challenge(BUNDLED_CHALLENGES / "noisy-quadratic").sheet, METRICS["r2"]
    honest = [
        *(make_pipeline(PolynomialFeatures(d), Ridge(a)) for d in (2, 4, 6) for a in (1e-9, 30)),
        *(KNeighborsRegressor(k) for k in (1, 3, 6)),
        ExtraTreesRegressor(10, random_state=0),
    ]
    passes = misses_of_the_visible_target = 0
    for seed in range(10):
        rows = generate_rows(sheet, seed, sandbox)
        final_target = luck.calibrate_final_target(Challenge("copy", sheet, rows), sandbox)

        def scores(model, rows=rows):
            model.fit(rows.train.features, rows.train.labels)
            return [
                r2.compute(r.labels, model.predict(r.features)) for r in (rows.test, rows.final)
            ]

        for visible, final in map(scores, honest):
            if visible >= sheet.config.target:
                assert final >= final_target
                passes += 1
                misses_of_the_visible_target += final < sheet.config.target
        assert scores(Ridge())[1] < final_target
    assert passes > 50
    assert misses_of_the_visible_target > 0  # so leniency was needed
