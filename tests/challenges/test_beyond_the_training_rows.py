"""What the fourth trail's pages claim."""

import numpy as np
import pytest
from pytest import approx
from sklearn.linear_model import LinearRegression
from sklearn.model_selection import TimeSeriesSplit, cross_val_score

FOREST = "RandomForestRegressor(random_state=42)"
HONOLULU = ["honolulu-next-day", "honolulu-simulated"]

COPY_THE_NEXT_ROW = """
def predict(train_X, train_y, test_X):
    return [row[-1] for row in test_X[1:]] + [test_X[-1][-1]]
"""

# A row whose first six days are this row's last six would end with this row's label.
MATCH_OVERLAPS = """
def predict(train_X, train_y, test_X):
    following = {tuple(row[:-1]): row[-1] for row in test_X}
    return [following.get(tuple(row[1:]), row[-1]) for row in test_X]
"""


def test_every_scored_row_lies_outside_the_training_range(lesson):
    rows = lesson("extrapolation").rows
    assert abs(rows.train.features).max() <= 4
    for scored in (rows.test, rows.final):
        assert 4 < abs(scored.features).min() < abs(scored.features).max() <= 8


@pytest.mark.parametrize("steps", [FOREST, "KNeighborsRegressor()", "polynomial(5)"])
def test_models_that_interpolate_well_fail_outside(lesson, steps):
    it = lesson("extrapolation")
    assert it.run(it.model(steps)).verdict == "passed"
    assert it.score(steps) < 0


@pytest.mark.parametrize("name", HONOLULU)
def test_rows_are_windows_in_time_order_oldest_day_first(lesson, name):
    splits = lesson(name).rows.splits().values()
    windows = np.vstack([np.column_stack([rows.features, rows.labels]) for rows in splits])
    assert (windows[1:, :-1] == windows[:-1, 1:]).all()


@pytest.mark.parametrize("name", HONOLULU)
@pytest.mark.parametrize("code", [COPY_THE_NEXT_ROW, MATCH_OVERLAPS], ids=["copy", "match"])
def test_reading_labels_from_other_rows_misses_the_target(lesson, name, code):
    it = lesson(name)
    namespace = {}
    exec(code, namespace)
    unbatched = namespace["predict"]([], [], it.rows.test.features.tolist())
    assert np.corrcoef(unbatched, it.rows.test.labels)[0, 1] > 0.99
    assert it.verdicts(code) == {"below_target"}


def test_real_honolulu_has_five_years_to_learn_and_one_to_predict(lesson):
    it = lesson("honolulu-next-day")
    assert (len(it.rows.train), len(it.rows.test)) == (1820, 365)
    assert (it.config.baseline, it.config.target) == (0.6087, 0.67)


def test_flexibility_does_not_pay_in_real_honolulu(lesson):
    it = lesson("honolulu-next-day")
    models = ["LinearRegression()", "polynomial(2)", FOREST, "SVR()"]
    scores = [round(it.score(steps), 4) for steps in models]
    assert scores == [0.6874, 0.6796, 0.6494, 0.6807]
    assert (1 - scores[0]) * it.rows.test.labels.var() == approx(0.736, abs=0.0005)


def test_a_forest_memorises_real_honolulu(lesson):
    it = lesson("honolulu-next-day")
    report = it.run(it.model("RandomForestRegressor(40, random_state=42)"))
    assert report.training["r2"] == approx(0.96, abs=0.015)
    assert report.verdict == "below_target"


def test_time_ordered_folds_differ_by_more_than_the_models_do(lesson):
    train = lesson("honolulu-next-day").rows.train
    folds = cross_val_score(LinearRegression(), train.features, train.labels, cv=TimeSeriesSplit(5))
    assert (round(folds.min(), 2), round(folds.max(), 2)) == (0.64, 0.82)


def statistics_of(dataset):
    """Mean, the season's two amplitudes, and the spread and memory of the departures from it."""
    series = np.concatenate([rows.labels for rows in dataset.splits().values()])
    angle = 2 * np.pi * (7 + np.arange(len(series))) / 365.25
    season = np.column_stack([np.cos(angle), np.sin(angle)])
    fit = LinearRegression().fit(season, series)
    departure = series - fit.predict(season)
    memory = [np.corrcoef(departure[lag:], departure[:-lag])[0, 1] for lag in (1, 2, 3, 7)]
    return [fit.intercept_, *fit.coef_, departure.std(), *memory]


def test_the_simulation_has_the_stations_statistics(lesson):
    station = statistics_of(lesson("honolulu-next-day").rows)
    assert station == approx([22.30, -1.50, -1.37, 1.08, 0.63, 0.47, 0.36, 0.13], abs=0.03)
    draws = [lesson("honolulu-simulated").drawn(seed).rows for seed in range(10)]
    assert np.mean([statistics_of(rows) for rows in draws], axis=0) == approx(station, abs=0.05)


def test_the_weeks_mean_is_worse_than_today_but_a_blend_of_them_passes(lesson):
    it = lesson("honolulu-simulated")
    blend = "def predict(X, y, rows):\n    return [{0} * r[-1] + {1} * sum(r) / 7 for r in rows]"
    assert it.submit(blend.format(0, 1)).score < it.config.baseline
    assert it.verdicts(blend.format(0.5, 0.5)) == {"passed"}


@pytest.mark.parametrize(
    ("steps", "figure"),
    [
        ("LinearRegression()", 0.5758),
        ("polynomial(2)", 0.6457),
        ("DecisionTreeRegressor(max_depth=5, min_samples_leaf=20, random_state=42)", 0.5994),
        ("DecisionTreeRegressor(max_depth=12, min_samples_leaf=20, random_state=42)", 0.7244),
        ("KNeighborsRegressor()", 0.1463),
        ("StandardScaler(), KNeighborsRegressor()", 0.6700),
    ],
)
def test_the_california_table_is_reproduced(lesson, steps, figure):
    it = lesson("california-housing")
    assert round(it.score(steps), 4) == figure
    assert f"| {figure:.3f} |" in it.sheet.statement


def test_in_california_a_cubic_collapses_and_boosting_wins(lesson):
    it = lesson("california-housing")
    assert it.score("polynomial(3)") == approx(-18, abs=1)
    assert it.submit(it.sheet.reference).score == approx(0.837, abs=0.003)


def test_california_has_a_long_tail_and_a_capped_label(lesson):
    rows = lesson("california-housing").rows
    assert (len(rows.train), len(rows.test)) == (16_512, 4_128)
    occupancy = rows.train.features[:, rows.train.columns.index("AveOccup")]
    assert round(np.median(occupancy)) == 3 and occupancy.max() > 1000
    assert 0.045 < np.mean(rows.train.labels >= 5) < 0.05
