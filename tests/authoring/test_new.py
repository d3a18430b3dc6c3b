import json
import subprocess

import numpy as np
import pandas as pd
import pytest

from heldout.authoring.check import check_folder
from heldout.authoring.new.create import create_challenge
from heldout.authoring.new.programs import fitted_programs
from heldout.authoring.new.request import Request
from heldout.authoring.new.selection import independent_rows, read_selection
from heldout.authoring.new.series import windowed_rows
from heldout.authoring.new.split import split_at_random, split_by_time
from heldout.authoring.trial import try_solution
from heldout.catalog.challenge import Challenge, Sheet
from heldout.catalog.config import Config
from heldout.catalog.folder import load_challenge
from heldout.errors import ConflictError, InvalidError
from heldout.grading.results import Verdict
from heldout.grading.submit import grade
from heldout.tables.options import no_progress
from support.places import HELDOUT


def flats(count=240):
    random = np.random.default_rng(0)
    size, town = random.uniform(20, 200, count).round(1), random.choice(["Åre", "Oslo"], count)
    days = random.integers(0, 700, count)
    price = 20 * size + 900 * (town == "Oslo") + 2 * days + random.normal(0, 250, count)
    sold = pd.Timestamp("2022-01-01") + pd.to_timedelta(days, "D")
    frame = pd.DataFrame({"size": size, "town": town, "sold": sold, "price": price.round(2)})
    for gap, column in enumerate(["size", "town", "sold"]):
        frame.loc[gap::50, column] = None
    return frame


def months(count=60):
    month = pd.date_range("2015-01-01", periods=count, freq="MS")
    return pd.DataFrame(
        {"month": month, "rain": -np.arange(count), "price": np.arange(count) + 100}
    )


@pytest.fixture
def asking(tmp_path):
    def request(frame, label="price", saving=None, **settings):
        frame.to_csv(tmp_path / "table.csv", **{"index": False} | (saving or {}))
        return Request(tmp_path / "made" / "flats", tmp_path / "table.csv", label, **settings)

    return request


def select(request):
    return read_selection(request, lambda step: no_progress)


def split(request):
    selection = select(request)
    return split_at_random(independent_rows(selection), request.seed, selection)


def assert_solvable(folder, sandbox):
    challenge = load_challenge(folder)
    sheet = challenge.sheet
    assert grade(sheet.reference, challenge, sandbox).verdict is Verdict.PASSED
    assert grade(sheet.starter, challenge, sandbox).verdict is Verdict.BELOW_TARGET
    baseline = grade(sheet.baseline, challenge, sandbox)
    assert baseline.verdict is Verdict.BELOW_TARGET
    assert baseline.score == pytest.approx(sheet.config.baseline, rel=1e-4, abs=1e-4)
    return challenge


@pytest.mark.parametrize(
    ("table", "label", "window", "rows", "features"),
    [
        ("concrete", "strength", None, 1030, 8),
        ("insurance", "charges", None, 1338, 6),
        ("songs", "Popularity", None, 1994, 13),
        ("champagne", "2", 12, 93, 12),
    ],
)
def test_a_public_table_becomes_a_solvable_challenge(
    shared_data, sandbox, tmp_path, table, label, window, rows, features
):
    source = shared_data / "tables" / f"{table}.csv"
    created = create_challenge(Request(tmp_path / table, source, label, window=window), sandbox)
    challenge = assert_solvable(tmp_path / table, sandbox)
    assert sum(map(len, challenge.rows.splits().values())) == rows
    assert len(challenge.rows.train.columns) == features
    assert created.final_target == challenge.config.final_target is not None


def test_the_command_writes_a_folder_that_passes_its_check(asking, sandbox):
    request = asking(flats(), saving={"index": True})
    command = [HELDOUT, "challenge", "new", request.folder, "--from", request.table]
    done = subprocess.run(
        [*command, "--label", "PRICE", "--metric", "mae", "--json"], capture_output=True, check=True
    )
    created = json.loads(done.stdout)
    assert [(c["name"], c["kind"], c["use"], c["empty_cells"]) for c in created["columns"]] == [
        ("column 1", "number", "left out", 0),
        ("size", "number", "feature", 5),
        ("town", "text", "feature", 5),
        ("sold", "date", "feature", 5),
        ("price", "number", "label", 0),
    ]
    assert created["reference"] < created["target"] < created["baseline"]
    assert_solvable(request.folder, sandbox)
    assert check_folder(request.folder, sandbox).problems == []


def test_the_command_names_the_option_that_settles_a_doubt(asking):
    request = asking(months(12), saving={"date_format": "%d/%m/%Y"})
    command = [HELDOUT, "challenge", "new", request.folder, "--from", request.table]
    done = subprocess.run([*command, "--label", "price"], capture_output=True, text=True)
    assert done.returncode == 2
    assert 'table.csv, row 3, column "month": "01/02/2015" could be' in done.stderr
    assert "--dates day-first" in done.stderr


def test_every_model_copes_with_text_dates_and_empty_cells(asking, sandbox):
    dataset = split(asking(flats()))
    config = Config(title="t", label="price", target=1, baseline=0, points=1)
    challenge = Challenge("flats", Sheet(config=config, starter=""), dataset)
    programs = fitted_programs(dataset.train, ["sold"], config)
    scores = [try_solution(challenge, program.code, sandbox).score for program in programs]
    assert len(scores) == 3
    assert min(scores) > 0.75


def test_the_split_depends_on_the_seed_and_not_on_how_the_table_was_saved(asking):
    european = {"sep": ";", "decimal": ",", "encoding": "cp1252", "date_format": "%d.%m.%Y"}
    clean = split(asking(flats())).digest
    assert split(asking(flats(), saving=european | {"na_rep": "NA", "index": True})).digest == clean
    assert split(asking(flats(), seed=1)).digest != clean


def test_rows_with_identical_features_stay_in_one_split(asking):
    frame = pd.DataFrame({"dose": np.arange(200) % 50, "price": np.arange(200) ** 2 % 97})
    doses = [set(rows.features[:, 0]) for rows in split(asking(frame)).splits().values()]
    assert list(map(len, doses)) == [30, 10, 10]
    assert len(set.union(*doses)) == 50


def test_useless_and_leaking_columns_are_left_out_unless_kept(asking):
    frame = flats()
    frame = frame.assign(
        n=frame.index + 1,
        flat_id=frame.index * 7 + 500,
        year=frame.index + 1780,
        country="NO",
        blank=None,
        cents=frame.price * 100,
    )
    selection = select(asking(frame, drop=("Town",), keep=("country",)))
    assert independent_rows(selection).columns == ("size", "sold", "year", "country")
    assert selection.left_out == {
        "n": "row numbers",
        "flat_id": "an id",
        "blank": "empty",
        "cents": "gives the label away",
    }


def test_rows_with_no_label_are_left_out_and_counted(asking):
    frame = flats()
    frame.loc[[10, 20], "price"] = None
    selection = select(asking(frame))
    assert len(independent_rows(selection)) == 238
    assert "no label: 2, from row 12" in selection.notes[0].text


def test_windows_run_oldest_first_in_time_order_however_the_file_is_sorted(asking):
    rows = windowed_rows(select(asking(months().sample(frac=1, random_state=0))), 3)
    assert rows.columns == ("lag_3", "lag_2", "lag_1")
    assert rows.features[0].tolist() == [100, 101, 102]
    parts = [part.labels.tolist() for part in split_by_time(rows).splits().values()]
    assert parts == [list(range(103, 138)), list(range(138, 149)), list(range(149, 160))]


def test_a_window_skips_empty_labels_and_keeps_other_columns_from_the_step_before(asking):
    frame = months(8)
    frame.loc[3, "price"] = None
    rows = windowed_rows(select(asking(frame, keep=("rain",))), 2)
    assert rows.labels.tolist() == [102, 106, 107]
    assert rows.features[1].tolist() == [-5, 104, 105]


@pytest.mark.parametrize(
    ("frame", "settings", "message"),
    [
        (flats(), {"label": "prise"}, 'Did you mean "price"'),
        (flats(), {"label": "town"}, 'row 2, column "town": .* is not a plain number'),
        (flats(), {"drop": ("price",)}, "both used and dropped"),
        (flats(20), {}, "There are 20 usable rows"),
        (flats().assign(price=5), {}, "empty or constant"),
        (flats().assign(price=range(240)), {"metric": "mape"}, "row 2.*MAPE divides"),
        (flats()[["price"]], {}, "no column to predict from.*--window"),
        (flats().assign(price=np.random.default_rng(1).normal(size=240)), {}, "no learnable"),
        (pd.concat([months(), months()]), {"window": 3}, "row 62.*Row 2 has the same time"),
    ],
)
def test_a_table_that_makes_no_challenge_says_why_and_leaves_nothing(
    asking, sandbox, frame, settings, message
):
    request = asking(frame, **settings)
    with pytest.raises(InvalidError, match=message):
        create_challenge(request, sandbox)
    assert not request.folder.parent.exists()


def test_a_trend_does_not_drag_the_target_down_to_the_training_mean(asking, sandbox):
    walk = np.cumsum(np.random.default_rng(0).normal(1, 1, 150))
    created = create_challenge(asking(pd.DataFrame({"price": walk}), window=1), sandbox)
    assert created.reference > created.target > 0.5


def test_an_existing_folder_is_never_overwritten(asking, sandbox):
    request = asking(flats())
    request.folder.mkdir(parents=True)
    (request.folder / "train.csv").write_text("mine")
    with pytest.raises(ConflictError):
        create_challenge(request, sandbox)
    assert [path.read_text() for path in request.folder.iterdir()] == ["mine"]
