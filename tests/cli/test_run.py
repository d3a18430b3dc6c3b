import shutil

import pytest

from heldout.paths import BUNDLED_CHALLENGES
from support.folders import write_line_challenge
from support.solutions import PASSING, RAISING

DRAWING = f"import matplotlib.pyplot as plt\nplt.plot([1, 2])\nprint('drawn')\n{PASSING}"
FIRST_COLUMN_LINE = """import numpy as np

def predict(train_X, train_y, test_X):
    # Fails unless both kinds of text column stay text.
    assert all(isinstance(cell, str) for cell in train_X[0][1:]) or len(train_X[0]) > 3
    line = np.polyfit([row[0] for row in train_X], train_y, 1)
    return np.polyval(line, [row[0] for row in test_X]) + np.random.normal(0, 0.1, len(test_X))
"""


def write_text_challenge(folder):
    """Only a hidden row shows that `room` is text."""
    write_line_challenge(folder, metric="mae", target=0.2, baseline=3.0, text_columns=["zip"])
    rows = [f"{x / 7},0{x % 3},{x % 5}0,{(x / 7) ** 2}\n" for x in range(250)]
    (folder / "train.csv").write_text("".join(["x,zip,room,y\n", *rows]))
    hidden = [f"{x},01,hall {'abc'[x % 3]},{x}\n" for x in range(300)]
    (folder / "hidden" / "test.csv").write_text("".join(["x,zip,room,y\n", *hidden]))


@pytest.mark.parametrize("slug", ["noisy-quadratic", "honolulu-simulated", "texts"])
def test_a_local_run_needs_no_site_and_gives_the_sites_report(start_site, computer, tmp_path, slug):
    folder = tmp_path / "challenges" / slug
    if slug == "texts":
        write_text_challenge(folder)
    else:
        shutil.copytree(BUNDLED_CHALLENGES / slug, folder)
    live = start_site()
    computer.use(live.url, live.user().token)
    computer.pull(slug)
    computer.write("solution.py", FIRST_COLUMN_LINE)
    remote = computer.json("run", status=1)
    local = computer.json("run", "--local", status=1, HELDOUT_URL="not an address")
    assert remote["verdict"] == "below_target"
    assert remote["diagnosis"]
    assert local | {"id": remote["id"], "position": None} == remote


def test_a_run_shows_prints_scores_and_figures_and_counts_for_nothing(computer, learner):
    shown = computer.run("run", "noisy-quadratic", "-", "--figures", "plots", typed=DRAWING).stdout
    assert all(words in shown for words in ("drawn", "Passed", "validation", "plots/figure-1.png"))
    assert (computer.cwd / "plots" / "figure-1.png").read_bytes().startswith(b"\x89PNG")
    assert learner.api("/submissions") == []


def test_a_traceback_names_the_learners_own_file(computer, learner):
    shown = computer.run("run", "noisy-quadratic", computer.write("fit.py", RAISING), status=1)
    assert 'File "fit.py", line 2, in predict' in shown.stdout


def test_local_prints_stay_out_of_the_json(computer, learner):
    computer.pull()
    computer.write("solution.py", f"import os\nos.write(1, b'raw')\nos.chdir('/')\n{DRAWING}")
    result = computer.json("run", "--local", "--figures", "plots")
    assert result["verdict"] == "passed"
    assert (computer.cwd / result["figure_files"][0]).is_file()


def test_a_local_run_stops_in_the_debugger(computer, learner):
    computer.pull()
    computer.write("solution.py", PASSING.replace("    return", "    breakpoint()\n    return"))
    shown = computer.run("run", "--local", typed="p len(train_X) * 1000\n" + "continue\n" * 5)
    assert f"{computer.cwd / 'solution.py'}(" in shown.stdout
    assert "24000" in shown.stdout


def test_a_local_run_says_when_the_rows_are_not_the_sites(computer, learner):
    assert "heldout pull" in computer.refusal("run", "noisy-quadratic", "-", "--local")
    computer.pull()
    with (computer.cwd / "train.csv").open("a") as rows:
        rows.write("0,0\n")
    assert "not as pulled" in computer.run("run", "--local", status=1).stderr
