"""What the second trail's pages claim."""

import numpy as np
import pytest
from pytest import approx
from sklearn.model_selection import train_test_split

FOREST = "RandomForestRegressor(random_state=42)"
FIVE_COLUMNS = "columns(lambda x: [x, np.sin(x), np.cos(x), x**2, x**3])"
FORMULAS = {
    "f1-rising-wave": "x * np.sin(x) + 2 * x",
    "f2-parabola": "10 * np.sin(x) + x**2",
    "f3-jump": "np.sign(x) * (x**2 + 300) + 20 * np.sin(x)",
}


@pytest.mark.parametrize(
    ("name", "steps", "figure"),
    [
        ("f1-rising-wave", "LinearRegression()", "0.892"),
        ("f1-rising-wave", "polynomial(3)", "0.891"),
        ("f1-rising-wave", FOREST, "0.987"),
        ("f1-rising-wave", f"{FIVE_COLUMNS}, polynomial(3)", "1.000"),
        ("f2-parabola", "LinearRegression()", "-0.0187"),
        ("f2-parabola", "polynomial(3)", "0.9958"),
        ("f2-parabola", FOREST, "0.9964"),
        ("f2-parabola", "columns(lambda x: [x**2, np.sin(x)]), LinearRegression()", "1.0000"),
        ("f3-jump", "LinearRegression()", "0.932"),
        ("f3-jump", "polynomial(3)", "0.945"),
        ("f3-jump", FOREST, "0.9996"),
    ],
)
def test_known_models_score_their_known_figures(lesson, name, steps, figure):
    decimals = len(figure.partition(".")[2])
    assert f"{lesson(name).score(steps):.{decimals}f}" == figure


@pytest.mark.parametrize("name", FORMULAS)
def test_the_shipped_rows_are_the_textbook_split(lesson, name):
    rows = lesson(name).rows
    train, test = train_test_split(np.linspace(-20, 20, 100), test_size=0.3, random_state=42)
    assert rows.train.features[:, 0] == approx(train) and rows.test.features[:, 0] == approx(test)


@pytest.mark.parametrize("name", FORMULAS)
def test_the_public_formula_does_not_answer_a_redrawn_copy(lesson, name):
    it = lesson(name)
    code = f"import numpy as np\ndef predict(X, y, x: np.ndarray):\n    return {FORMULAS[name]}"
    assert it.submit(code).score == approx(1)
    for seed in range(5):
        assert it.drawn(seed).submit(code).verdict == "below_target"


@pytest.mark.parametrize("seed", [42, 1, 2])
def test_a_line_fits_half_of_the_parabola_well(lesson, seed):
    train = lesson("f2-parabola").drawn(seed).rows.train
    x = train.features[:, 0]
    assert np.corrcoef(x[x > 0], train.labels[x > 0])[0, 1] ** 2 > 0.9


@pytest.mark.parametrize(
    ("name", "steps", "verdict"),
    [
        ("f2-parabola", "columns(lambda x: [x**2]), LinearRegression()", "passed"),
        ("f1-rising-wave", "columns(lambda x: [x, np.sin(x)]), LinearRegression()", "below_target"),
        ("f1-rising-wave", "columns(lambda x: [x, np.sin(x), np.cos(x)]), polynomial(2)", "passed"),
        ("f1-rising-wave", FOREST, "below_target"),
        ("f3-jump", "columns(lambda x: [x, np.sign(x)]), LinearRegression()", "passed"),
        ("f3-jump", "polynomial(9)", "below_target"),
        ("knn-scaling", "StandardScaler(), KNeighborsRegressor(weights='distance')", "passed"),
        ("knn-scaling", "KNeighborsRegressor(1)", "below_target"),
        ("knn-scaling", "KNeighborsRegressor(15)", "below_target"),
        ("knn-scaling", "LinearRegression()", "below_target"),
    ],
)
def test_hints_pass_and_pitfalls_miss_in_run_and_submit_alike(lesson, name, steps, verdict):
    it = lesson(name)
    assert it.verdicts(it.model(steps)) == {verdict}


def test_the_wave_turns_about_a_dozen_times(lesson):
    truth = lesson("f1-rising-wave").rows.truth
    rising = np.diff(truth.labels[abs(truth.features[:, 0]) <= 20]) > 0
    assert np.count_nonzero(np.diff(rising)) == approx(12, abs=1)


def test_an_unscaled_expansion_loses_the_wave(lesson):
    steps = f"{FIVE_COLUMNS}, PolynomialFeatures(3), LinearRegression()"
    assert lesson("f1-rising-wave").score(steps) < 0.99


def test_a_forest_misses_the_jump_in_run_and_reaches_it_in_submit(lesson):
    it = lesson("f3-jump")
    assert it.run(it.model(FOREST)).verdict == "below_target"
    assert it.submit(it.model(FOREST)).verdict == "passed"


def test_unscaled_neighbours_all_but_ignore_the_small_column(lesson):
    it = lesson("knn-scaling")
    east, north = it.rows.train.features.std(axis=0)
    assert east / north == approx(1000, rel=0.1)
    effects = {each.column: each.effect for each in it.run(it.sheet.starter).reliance}
    assert effects["north_km"] < effects["east_m"] / 10
