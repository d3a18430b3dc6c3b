import json

from support.folders import edit_config, write_line_challenge
from support.sites import eventually
from support.solutions import PASSING

SLUG = "noisy-quadratic"


def test_a_visitor_gets_the_statement_the_starter_and_the_training_rows(live, computer):
    computer.env["HELDOUT_URL"] = live.url
    computer.pull()
    original = live.challenges / SLUG
    files = {path.name: path.read_text() for path in computer.cwd.iterdir()}
    assert set(files) == {".heldout.json", "statement.md", "solution.py", "train.csv"}
    assert files["solution.py"] == (original / "starter.py").read_text()
    assert (original / "statement.md").read_text() in files["statement.md"]
    assert files["train.csv"].count("\n") == 31


def test_pulling_again_refreshes_only_what_the_learner_has_not_touched(live, learner, computer):
    computer.pull()
    computer.write("solution.py", PASSING)
    (computer.cwd / "train.csv").unlink()
    edit_config(live.challenges / SLUG, title="Renamed")
    eventually(lambda: learner.api(f"/challenges/{SLUG}")["title"] == "Renamed")
    files = computer.json("pull")["files"]
    assert files == {"statement.md": "written", "solution.py": "kept", "train.csv": "written"}
    assert (computer.cwd / "statement.md").read_text().startswith("# Renamed")
    assert computer.json("pull", SLUG)["files"]["solution.py"] == "kept"
    assert (computer.cwd / "solution.py").read_text() == PASSING


def test_files_and_links_that_were_there_first_are_kept(learner, computer, tmp_path):
    computer.write("train.csv", "mine")
    (computer.cwd / "solution.py").symlink_to(tmp_path / "elsewhere.py")
    for _ in range(2):
        assert "train.csv: kept" in computer.run("pull", SLUG, ".").stdout
    assert (computer.cwd / "train.csv").read_text() == "mine"
    assert not (tmp_path / "elsewhere.py").exists()


def test_another_challenges_folder_is_refused(live, learner, computer):
    write_line_challenge(live.challenges / "line")
    computer.run("pull", SLUG, "week-1")
    assert f"holds {SLUG}" in computer.refusal("pull", "line", "week-1")


def test_a_failed_pull_leaves_no_folder(learner, computer):
    assert "Did you mean" in computer.refusal("pull", "noisy-quadratik")
    assert "not a challenge's slug" in computer.refusal("pull", "../up")
    assert not list(computer.cwd.iterdir())


def test_the_site_chooses_no_path(live, computer, start_server):
    def respond(request):
        response = request.pass_to(live)
        if request.path.endswith(".csv"):
            named = {"content-disposition": "attachment; filename=../escaped.csv"}
            request.answer(200, response.content, named | {"content-type": "text/csv"})
        else:
            request.answer(200, json.dumps(response.json() | {"slug": "../escaped"}).encode())

    computer.run("pull", SLUG, HELDOUT_URL=start_server(respond).url)
    assert {path.parent.name for path in computer.cwd.parent.rglob("*.*")} == {SLUG}
