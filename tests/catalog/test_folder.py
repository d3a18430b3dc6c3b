import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from heldout.catalog.folder import (
    load_challenge,
    read_folder,
    read_rows,
    rows_to_csv,
    staged_folder,
    write_dataset,
)
from heldout.catalog.problems import BrokenChallengeError
from heldout.catalog.rows import Dataset, Rows
from heldout.errors import ConflictError

CONFIG = 'title = "Line"\nlabel = "y"\ntarget = 0.8\nbaseline = 0.1\npoints = 10\n'
SOURCE = f'[source]\nfile = "a"\nsha256 = "{"0" * 64}"\nurl = "https://example.org"\ncredit = "A"\n'
COMPLETE = {
    "challenge.toml": CONFIG,
    "starter.py": "def predict(train_X, train_y, test_X):\n    pass\n",
    "train.csv": "x,kind,y\n1,b,2\n2.5,c,4\n3,b,7\n",
    "hidden/test.csv": "x,kind,y\n4,a,8\n5,,9.5\n",
}


@pytest.fixture
def folder(tmp_path):
    def write(changes=None, slug="line"):
        for name, content in (COMPLETE | (changes or {})).items():
            path = tmp_path / slug / name
            path.parent.mkdir(parents=True, exist_ok=True)
            if content is not None:
                path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return tmp_path / slug

    return write


def problems_of(folder):
    with pytest.raises(BrokenChallengeError) as broken:
        load_challenge(folder)
    return list(map(str, broken.value.problems))


def test_five_keys_and_three_files_are_a_complete_challenge(folder):
    challenge = load_challenge(folder())
    train, test = challenge.rows.train, challenge.rows.test
    assert (challenge.slug, train.columns) == ("line", ("x", "kind"))
    assert (train.features.tolist(), train.labels.tolist()) == (
        [[1, 0], [2.5, 1], [3, 0]],
        [2, 4, 7],
    )
    assert (train.words, test.words) == ({1: ("b", "c")}, {1: ("a",)})
    assert np.isnan(test.features[1, 1])


def test_how_the_files_were_saved_changes_nothing(folder):
    windows = {
        name: text.replace("\n", "\r\n").encode("utf-8-sig") for name, text in COMPLETE.items()
    }
    windows["hidden/test.csv"] = "Y ;Kind;X\n8;a;4\n9,5;NA;5\n"
    clean, saved = load_challenge(folder()), load_challenge(folder(windows, "saved"))
    assert (saved.digest, saved.sheet) == (clean.digest, clean.sheet)


def test_a_column_has_one_type_in_every_split(folder):
    rows = load_challenge(folder({"hidden/test.csv": "x,kind,y\n4,1,8\n5,2,9\n"})).rows
    assert rows.test.words == {1: ("1", "2")}


def test_one_split_settles_the_order_of_dates_for_all(folder):
    files = {
        "train.csv": "day,y\n30/01/2024,1\n31/01/2024,2\n",
        "hidden/test.csv": "day,y\n01/02/2024,1\n02/02/2024,2\n",
    }
    assert load_challenge(folder(files)).rows.test.words == {0: ("2024-02-01", "2024-02-02")}


def test_text_columns_are_kept_as_written(folder):
    challenge = load_challenge(folder({"challenge.toml": CONFIG + 'text_columns = ["x"]'}))
    assert challenge.rows.train.words[0] == ("1", "2.5", "3")


@pytest.mark.parametrize(
    ("name", "content", "expected"),
    [
        ("challenge.toml", None, "challenge.toml: This required file is missing"),
        ("challenge.toml", CONFIG + "par = ", "challenge.toml:6: Not valid TOML"),
        ("challenge.toml", CONFIG + "hint = []", ":6: Unknown key `hint`. Did you mean `hints`?"),
        ("challenge.toml", CONFIG + SOURCE + "par = 1", "Move it above the [source] line"),
        ("challenge.toml", CONFIG + 'hints = "a"', "it should be a list"),
        ("challenge.toml", CONFIG + "window = true", "cannot be true or false"),
        ("challenge.toml", CONFIG + 'metric = "f1"', "it should be 'r2', 'mse'"),
        ("challenge.toml", CONFIG + 'metric = "mae"', ":3: `target` (0.8) must be lower than"),
        ("challenge.toml", CONFIG + "par = 0.7", "`par` (0.7) must be higher than `target`"),
        ("challenge.toml", CONFIG + "par = 0.9\nceiling = 0.85", "`ceiling` (0.85) must be higher"),
        ("challenge.toml", CONFIG.replace("0.8", "80"), "no r2 is higher than 1"),
        ("challenge.toml", CONFIG.replace("points = 10", ""), "required key `points`"),
        ("challenge.toml", CONFIG.replace('"y"', '"kinds"'), 'Did you mean "kind"?'),
        ("challenge.toml", CONFIG + 'text_columns = ["z"]', 'There is no column "z"'),
        ("starter.py", "# é".encode("cp1252"), "starter.py: Line 1 is not UTF-8"),
        ("statement.md", "x" * 300_000, "over the limit of 256 KB"),
        ("hidden/test.csv", "x,y\n4,8\n5,9\n", 'Lacks columns that train.csv has: "kind"'),
        (
            "hidden/test.csv",
            "x,kind,y\n4,a,8\n5,a,\n",
            'test.csv:3: Column "y": The label is empty',
        ),
        ("hidden/test.csv", "x,kind,y\n4,a,8\n5,a,high\n", ':3: Column "y": "high" is not a'),
        ("hidden/test.csv", "x,kind,y\n4,a,8\nfive,a,9\n", "list it under `text_columns`"),
        ("hidden/final.csv", "x,kind,y\n4,a,8\n5,a,8\n", 'final.csv: The label "y" is constant'),
        ("hidden/truth.csv", COMPLETE["train.csv"], "one numeric feature"),
    ],
    ids=lambda value: str(value)[-30:],
)
def test_a_fault_is_reported_once_with_its_place(folder, name, content, expected):
    (problem,) = problems_of(folder({name: content}))
    assert expected in problem


def test_every_problem_is_reported_in_one_run(folder):
    files = {
        "challenge.toml": CONFIG + "tittle = 1\npar = 0.5\n",
        "starter.py": None,
        "train.csv": "x,kind,y\n1,a,2\n2,a,2\n?!,a,2\n",
        "hidden/final.csv": "",
    }
    places = [problem.split(": ")[0] for problem in problems_of(folder(files, "My Line"))]
    assert places == [
        ".",
        "starter.py",
        "challenge.toml:6",
        "challenge.toml:7",
        "hidden/final.csv",
        "train.csv:4",
        "train.csv",
    ]


def test_a_name_unfit_for_an_address_comes_with_one_that_fits(folder):
    assert "Name it 'week-1-line'" in problems_of(folder(slug="Week 1 (line)"))[0]


@pytest.mark.parametrize("name", ["starter.py", "train.csv", "hidden"])
def test_a_link_is_never_followed(folder, tmp_path, name):
    path = folder() / name
    path.rename(tmp_path / "outside")
    path.symlink_to(tmp_path / "outside")
    assert problems_of(path.parent) == [f"{name}: This is a link. Put a real copy here."]


def test_misplaced_files_and_rows_left_out_are_warnings(folder):
    contents = read_folder(
        folder({"final.csv": "", "train.csv": "Flats\n" + COMPLETE["train.csv"]})
    )
    assert list(map(str, contents.problems)) == [
        'train.csv:1: Left out as a title: "Flats".',
        "final.csv: This file is ignored. Is it hidden/final.csv?",
    ]
    assert len(contents.challenge().rows.train) == 3


def test_a_fetched_challenge_has_no_rows_until_they_are_there(folder, tmp_path):
    rows = load_challenge(folder()).rows
    bare = {"challenge.toml": CONFIG + SOURCE, "train.csv": None, "hidden/test.csv": None}
    fetched = folder(bare, "fetched")
    assert load_challenge(fetched, tmp_path / "rows").dataset is None
    write_dataset(rows, "y", tmp_path / "rows")
    assert load_challenge(fetched, tmp_path / "rows").rows.digest == rows.digest


WORDS = tuple(sorted(["a,b", 'say "hi"', "two\nlines", "x;y", "007", "NA", "é", "01/02/2024"]))
FLOATS = st.floats(allow_nan=False, allow_infinity=False) | st.sampled_from([1.234, -0.0])
ROW = st.tuples(FLOATS | st.just(np.nan), st.sampled_from([*range(len(WORDS)), np.nan]), FLOATS)


@settings(max_examples=100, deadline=None, derandomize=True)
@given(st.lists(ROW, min_size=1, max_size=5))
def test_written_rows_read_back_bit_for_bit(tmp_path_factory, drawn):
    table = np.array(drawn, dtype=float)
    rows = Rows(("a; b", "w"), table[:, :2], table[:, 2], {1: WORDS}).take(np.arange(len(table)))
    path = tmp_path_factory.getbasetemp() / "rows.csv"
    path.write_bytes(rows_to_csv(rows, "y, total"))
    again = read_rows(path, "y, total", ["w"])
    assert Dataset(again, again).digest == Dataset(rows, rows).digest


def test_a_staged_folder_appears_whole_or_not_at_all(tmp_path):
    with pytest.raises(KeyboardInterrupt), staged_folder(tmp_path / "made") as staged:
        (staged / "half").touch()
        raise KeyboardInterrupt
    assert list(tmp_path.iterdir()) == []
    with pytest.raises(ConflictError), staged_folder(tmp_path / "made"):
        (tmp_path / "made").mkdir()
