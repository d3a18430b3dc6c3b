import json
import subprocess

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import make_low_rank_matrix
from sklearn.model_selection import train_test_split

from heldout.authoring.check import check_folder
from heldout.authoring.report import CheckReport
from heldout.paths import BUNDLED_CHALLENGES
from support.drafts import GENERATOR, LINE, MEAN, plane, windows, write_draft
from support.places import HELDOUT

REFERENCE, BASELINE, TOML = "hidden/reference.py", "hidden/baseline.py", "challenge.toml"
RAISES = "def predict(train_X, train_y, test_X):\n    return 1 / 0\n"
BUNDLED = sorted(path.parent for path in BUNDLED_CHALLENGES.glob("*/challenge.toml"))


def only_when_training_has(rows, otherwise):
    """The line given the whole training set, and something else in a practice run."""
    return LINE.replace("    return", f"    if len(train_y) < {rows}: {otherwise}\n    return")


@pytest.fixture
def check(tmp_path, sandbox):
    return lambda **parts: check_folder(write_draft(tmp_path, **parts), sandbox)


def found(report, severity, file, words):
    return [
        p
        for p in report.problems
        if (p.severity, p.file) == (severity, file) and words in p.message
    ]


def test_a_sound_folder_has_no_problems_and_measured_figures(check):
    report = check()
    train, test = plane(1), plane(2)
    weights = np.linalg.lstsq(train[["a", "b"]].assign(one=1), train.y)[0]
    errors = test[["a", "b"]].assign(one=1) @ weights - test.y
    assert report.problems == []
    assert report.figures.reference == pytest.approx(1 - (errors**2).mean() / test.y.var(ddof=0))
    assert report.figures.rows == {"train": 300, "test": 300}
    assert report.challenge.slug == "draft"


@pytest.mark.parametrize("folder", BUNDLED, ids=lambda folder: folder.name)
def test_no_bundled_challenge_raises_an_alarm(folder, sandbox, tmp_path, request):
    generated = (folder / "train.csv").exists()
    sources = None if generated else request.getfixturevalue("shared_data") / "sources"
    report = check_folder(folder, sandbox, data=tmp_path, sources=sources)
    assert [str(problem) for problem in report.problems] == []
    assert report.figures.reference is not None


FAULTS = {
    "starter passes": ({"files": {"starter.py": LINE}}, "error", "starter.py", "and so passes"),
    "starter crashes": ({"files": {"starter.py": RAISES}}, "warning", "starter.py", "ZeroDiv"),
    "reference misses": ({"files": {REFERENCE: MEAN}}, "error", REFERENCE, "misses the target"),
    "reference crashes": ({"files": {REFERENCE: RAISES}}, "error", REFERENCE, "line 2"),
    "reference is held": ({"ceiling": 0.82}, "error", REFERENCE, "past the ceiling"),
    "no reference": ({"files": {REFERENCE: None}}, "warning", REFERENCE, "nothing shows"),
    "baseline is misstated": ({"baseline": 0.3}, "error", TOML, "`baseline` is 0.3, but"),
    "baseline crashes": ({"files": {BASELINE: RAISES}}, "error", BASELINE, "fails"),
    "no baseline": ({"files": {BASELINE: None}}, "warning", BASELINE, "cannot be checked"),
    "worse in practice": (
        {"files": {REFERENCE: only_when_training_has(300, "return [0] * len(test_X)")}},
        *("warning", REFERENCE, "In a practice run"),
    ),
    "fails in practice": (
        {"files": {REFERENCE: only_when_training_has(300, "raise ValueError")}},
        *("error", REFERENCE, "fails in a practice run"),
    ),
    "target is a coin toss": ({"target": 0.881}, "warning", TOML, "Luck decides"),
    "ceiling is within luck": ({"ceiling": 0.9}, "warning", TOML, "Honest work may be held"),
    "no final target": ({"final": plane(3)}, "warning", TOML, "Set `final_target = 0.7"),
    "strict final target": ({"final": plane(3), "final_target": 0.83}, "warning", TOML, "Honest"),
    "idle final target": ({"final": plane(3), "final_target": -1}, "warning", TOML, "mean meets"),
    "missed final target": ({"final": plane(3), "final_target": 0.97}, "error", TOML, "misses"),
    "generator has drifted": (
        {"seed": 1, "files": {"hidden/generate.py": GENERATOR}},
        *("warning", TOML, "does not make the rows of hidden/test.csv"),
    ),
    "generator crashes": (
        {"seed": 1, "files": {"hidden/generate.py": "def generate(seed):\n    1 / 0"}},
        *("error", "hidden/generate.py", "ZeroDivisionError"),
    ),
    "rows are repeated": (
        {"test": pd.concat([plane(2), plane(1)[:5]])},
        *("error", "hidden/test.csv", "5 of these 305 rows are repeated in train.csv"),
    ),
    "a column is the label": (
        {"train": plane(1).eval("c = y"), "test": plane(2).eval("c = y")},
        *("error", "train.csv", "`c` is a copy"),
    ),
    "windows are not batched": (
        {"train": windows()[:400], "test": windows()[400:], "target": 0.5},
        *("error", "hidden/test.csv", "Set `window = 3`"),
    ),
}


@pytest.mark.parametrize("fault", FAULTS)
def test_each_fault_is_reported_once_in_its_place(check, fault):
    parts, *expected = FAULTS[fault]
    report = check(**parts)
    assert found(report, *expected) == report.problems
    assert len(report.problems) == 1
    assert report.ok == (expected[0] == "warning")


def test_a_reference_near_the_time_limit_is_reported(check):
    slow = "import time\n" + LINE.replace(
        "    return", "    time.sleep(len(train_y) // 300 * 2.05)\n    return"
    )
    report = check(files={REFERENCE: slow}, time_limit_seconds=4)
    assert found(report, "warning", REFERENCE, "near the time limit of 4 s")


def test_the_well_known_recipe_for_correlated_inputs_is_unwinnable(check):
    inputs = make_low_rank_matrix(2000, 10, effective_rank=5, tail_strength=0.5, random_state=42)
    labels = inputs[:, :5] @ np.random.RandomState(42).randn(5)
    labels += np.random.RandomState(42).normal(0, 10, 2000)
    table = pd.DataFrame(inputs).add_prefix("x").assign(y=labels)
    train, test = train_test_split(table, test_size=0.3, random_state=42)
    report = check(train=train, test=test, target=-0.02, baseline=-0.1)
    assert report.figures.reference == pytest.approx(-0.013, abs=0.001)
    assert found(report, "error", "train.csv", "no learnable signal")


def test_a_signal_that_no_line_sees_is_found_without_a_reference(check):
    train, test = (plane(seed).eval("y = a * b") for seed in (1, 2))
    assert check(train=train, test=test, files={REFERENCE: None}).ok


def test_a_signal_in_words_is_found_among_empty_and_huge_cells(check):
    def table(seed):
        rows = plane(seed)
        town = np.where(rows.y > 0, "Ayr", "Bath")
        return rows.assign(a=np.nan, b=plane(seed + 9).b * 1e200, town=town)

    assert check(train=table(1), test=table(2), files={REFERENCE: None}).ok


@pytest.mark.parametrize("metric", ["r2", "mae", "mape"])
def test_the_smallest_challenge_is_checked_to_the_end(check, metric):
    tables = {name: plane(seed, 2) for seed, name in enumerate(["train", "test", "final"])}
    keys = {"metric": metric, "baseline": 0 if metric == "r2" else 9}
    assert check(**tables, **keys).figures.calibrated_final_target is not None


def test_a_misspelt_key_hides_no_fault_in_rows_or_solutions(check):
    test = pd.concat([plane(2), plane(1)[:9]])
    report = check(test=test, pionts=3, baseline=0.4, files={"starter.py": LINE, REFERENCE: RAISES})
    assert found(report, "error", TOML, "Did you mean `points`?")
    assert found(report, "error", TOML, "`baseline` is 0.4")[0].line == 5
    assert found(report, "error", "hidden/test.csv", "repeated")
    assert found(report, "error", "starter.py", "passes")
    assert found(report, "error", REFERENCE, "ZeroDivisionError")[0].line == 2
    assert report.challenge is None


@pytest.mark.parametrize("keys", [{"target": None}, {"target": "high"}, {"metric": "accuracy"}])
def test_nothing_is_held_against_a_target_that_cannot_be_read(check, keys):
    assert [problem.file for problem in check(**keys).problems] == [TOML]


def test_broken_hidden_rows_hide_no_fault_in_training_rows_or_solutions(check):
    report = check(train=plane(1).eval("c = 3 * y"), files={REFERENCE: RAISES})
    assert found(report, "error", "hidden/test.csv", "Lacks columns")
    assert found(report, "error", "train.csv", "gives the label away")
    assert found(report, "error", REFERENCE, "ZeroDivisionError")
    assert len(report.problems) == 3


def test_broken_final_rows_hide_no_passing_starter(check):
    report = check(final=plane(3).assign(y=1), files={"starter.py": LINE})
    assert found(report, "error", "hidden/final.csv", "constant")
    assert found(report, "error", "starter.py", "passes")


def test_with_no_usable_rows_syntax_errors_are_still_reported(check):
    report = check(files={"train.csv": None, REFERENCE: "def predict(:"})
    assert found(report, "error", "train.csv", "missing")
    assert found(report, "error", REFERENCE, "SyntaxError")


def test_folder_code_runs_only_in_the_sandbox(check, tmp_path):
    mark = tmp_path / "mark"
    code = f"open({str(mark)!r}, 'w')\n"
    names = ["starter.py", BASELINE, REFERENCE, "hidden/generate.py"]
    report = check(seed=1, files=dict.fromkeys(names, code + MEAN))
    assert sorted(p.file for p in report.problems if "PermissionError" in p.message) == sorted(
        names
    )
    assert not mark.exists()


def test_a_report_survives_json_and_leaves_the_rows_behind(check):
    report = check(baseline=0.3)
    sent = report.model_dump_json()
    assert set(json.loads(sent)) == {"slug", "ok", "problems", "figures"}
    received = CheckReport.model_validate_json(sent)
    assert (received.problems, received.figures) == (report.problems, report.figures)


def run_check(*arguments):
    command = [HELDOUT, "challenge", "check", *arguments]
    return subprocess.run(command, capture_output=True, text=True)


def test_the_command_exits_with_1_on_errors_and_spells_out_escapes(tmp_path):
    done = run_check(
        write_draft(tmp_path, files={REFERENCE: "raise ValueError('\\x1b[2J')" + MEAN})
    )
    assert done.returncode == 1
    assert "error: hidden/reference.py:1: " in done.stdout
    assert "\x1b" not in done.stdout
    assert done.stdout.endswith("draft: 1 error.\n")


def test_the_command_exits_with_0_on_warnings_and_prints_json(tmp_path):
    done = run_check(write_draft(tmp_path, final=plane(3)), "--json")
    report = json.loads(done.stdout)
    assert (done.returncode, report["ok"]) == (0, True)
    assert [problem["severity"] for problem in report["problems"]] == ["warning"]


def test_a_missing_folder_is_one_line(tmp_path):
    done = run_check(tmp_path / "nowhere")
    assert (done.returncode, done.stderr.count("\n")) == (2, 1)
