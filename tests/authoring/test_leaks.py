import numpy as np
import pandas as pd
import pytest

from heldout.authoring.leaks import giveaway_columns, leaking_columns, repeated_rows
from heldout.authoring.overlaps import overlapping_windows
from heldout.catalog.rows import Dataset, Rows
from support.drafts import plane, windows


def as_rows(table):
    features, words = table.drop(columns="y"), {}
    for position, name in enumerate(features):
        if not pd.api.types.is_numeric_dtype(features[name]):
            features[name], known = pd.factorize(features[name], sort=True)
            words[position] = tuple(known)
    return Rows(tuple(features), features.to_numpy(float), table.y.to_numpy(float), words)


def dataset(*tables):
    return Dataset(*map(as_rows, tables))


def dice(seed, count, sides=6):
    rolls = np.random.default_rng(seed).integers(sides, size=(count, 4))
    return pd.DataFrame(rolls, columns=["a", "b", "c", "y"])


def test_a_repeat_is_found_across_word_lists_and_empty_cells():
    train = pd.DataFrame({"town": ["Ayr", "Bath", "Cork"], "n": [1, np.nan, 3], "y": [1, 2, 3]})
    test = pd.DataFrame({"town": ["Derry", "Bath", "Cork"], "n": [1, -np.nan, 3], "y": [1, 2, 4]})
    (problem,) = repeated_rows(dataset(train, test))
    assert problem.severity == "error"
    assert "1 of these 3 rows" in problem.message
    assert "data row 2" in problem.message


def test_final_rows_that_can_be_probed_are_reported():
    (problem,) = repeated_rows(dataset(plane(1), plane(2), plane(2)))
    assert problem.file == "hidden/final.csv"
    assert "repeated in hidden/test.csv" in problem.message


def test_rows_that_recur_by_chance_are_not_reported():
    assert list(repeated_rows(dataset(dice(1, 800), dice(2, 200)))) == []


@pytest.mark.parametrize(
    ("column", "certain"),
    [
        (lambda t: t.y, True),
        (lambda t: (32 - 1.8 * t.y).round(2), True),
        (lambda t: t.y.where(t.a > 0), True),
        (lambda t: np.exp(t.y), False),
        (lambda t: t.y.round(), False),
        (lambda t: t.y - t.a, False),
    ],
    ids=["copy", "other unit", "half empty", "exponential", "rounded", "part of a sum"],
)
def test_a_disguised_label_is_found(column, certain):
    table = plane(1).eval("y = 2 * y").assign(c=column)
    (giveaway,) = giveaway_columns(as_rows(table))
    assert "c" in giveaway.columns
    assert giveaway.certain == certain


def test_a_label_spelled_as_text_is_found():
    table = dice(1, 100).assign(grade=lambda t: t.y.map("level {}".format))
    assert [giveaway.columns for giveaway in giveaway_columns(as_rows(table))] == [("grade",)]


def test_a_column_that_leaks_only_in_hidden_rows_is_found():
    (problem,) = leaking_columns(dataset(plane(1).assign(c=0), plane(2).eval("c = y")), False)
    assert problem.file == "hidden/test.csv"


def test_noise_free_functions_and_smooth_series_give_nothing_away():
    assert giveaway_columns(as_rows(plane(1)[["a"]].eval("y = 2 * a + 1"))) == []
    assert giveaway_columns(as_rows(plane(1).eval("y = 2 * a + 3 * b"))) == []
    assert giveaway_columns(as_rows(windows(3000, memory=1)), series=True) == []


def overlaps(table, window=None):
    return [p.message for p in overlapping_windows(dataset(table[:-200], table[-200:]), window)]


@pytest.mark.parametrize("decimals", [0, 3])
@pytest.mark.parametrize("width", [1, 3, 7])
def test_windows_pass_only_when_batched_widely_enough(width, decimals):
    table = windows(width=width, decimals=decimals)
    for window in (None, width - 1 or None):
        (message,) = overlaps(table, window)
        assert f"Set `window = {width}`" in message
    assert overlaps(table, width) == []
    assert overlaps(table, width + 2) == []


def test_windows_are_found_with_newest_rows_and_newest_columns_first():
    (message,) = overlaps(windows().iloc[::-1, ::-1])
    assert "Set `window = 3`" in message


@pytest.mark.parametrize(("width", "decimals"), [(1, 6), (3, 3), (7, 0)])
def test_windows_split_at_random_cannot_be_batched(width, decimals):
    table = windows(width=width, decimals=decimals).sample(frac=1, random_state=0)
    (message,) = overlaps(table, window=width)
    assert "not consecutive" in message


def test_windows_that_share_no_day_need_no_batches():
    assert overlaps(windows(2400)[::4]) == []


@pytest.mark.parametrize("sides", [2, 5, 20, 600])
def test_whole_numbers_that_match_by_chance_are_not_windows(sides):
    for seed in range(5):
        table = dice(seed, 600, sides)
        assert overlaps(table) == overlaps(table.sort_values(["y", "a"])) == []
        assert list(overlapping_windows(dataset(table[:30], table[30:45]), None)) == []
