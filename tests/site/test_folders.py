import shutil

import pytest

from support.folders import edit_config, scoring, write_line_challenge
from support.sites import eventually
from support.solutions import PASSING

pytestmark = pytest.mark.both_databases


def slugs(live):
    return [challenge["slug"] for challenge in live.visitor.api("/challenges")]


def test_a_dropped_in_folder_is_served_with_no_restart(live):
    write_line_challenge(live.challenges / "line")
    eventually(lambda: "line" in slugs(live))
    assert live.user().submit(scoring(0.75), "line")["score"] == 0.75


def test_a_broken_folder_is_reported_with_file_and_reason_while_the_others_serve(line, start_site):
    (line / "hidden" / "test.csv").write_text("x,y\n1,oops\n2,3\n")
    live = start_site()
    [problem, *_] = live.site.folder_problems[str(line)]
    assert problem.file == "hidden/test.csv" and "oops" in problem.message
    assert slugs(live) == ["noisy-quadratic"]
    assert live.user().submit(PASSING)["verdict"] == "passed"


def test_a_broken_edit_leaves_the_last_good_version_serving_even_after_a_restart(line, start_site):
    live = start_site()
    good = (line / "challenge.toml").read_text()
    (line / "challenge.toml").write_text("title = ")
    eventually(lambda: live.site.folder_problems)
    live = start_site()
    assert live.site.folder_problems[str(line)][0].file == "challenge.toml"
    assert live.user().submit(scoring(0.75), "line")["verdict"] == "passed"
    (line / "challenge.toml").write_text(good)
    eventually(lambda: not live.site.folder_problems)


def test_removing_a_folder_archives_it_and_loses_nothing(line, live, tmp_path):
    learner = live.user()
    learner.submit(scoring(0.75), "line")
    shutil.move(line, tmp_path / "away")
    eventually(lambda: "line" not in slugs(live))
    assert learner.offer(scoring(0.8), "line").status_code == 409
    assert learner.api("/submissions")[0]["score"] == 0.75
    assert learner.api("/leaderboard")["me"]["points"] == 10
    shutil.move(tmp_path / "away", line)
    eventually(lambda: "line" in slugs(live))
    assert learner.api("/challenges/line")["my_status"] == "solved"


def test_a_folder_that_went_while_the_site_was_down_is_archived(line, start_site):
    start_site()
    shutil.rmtree(line)
    assert slugs(start_site()) == ["noisy-quadratic"]


def test_without_submissions_a_new_target_goes_live_at_once(line, live):
    edit_config(line, target=0.7)
    eventually(lambda: live.visitor.api("/challenges/line")["target"] == 0.7)


def test_a_challenge_without_its_source_says_how_to_fetch_it(start_site):
    live = start_site(slugs=["honolulu-next-day"], sources=None)
    assert live.visitor.api("/challenges/honolulu-next-day")["has_rows"] is False
    refusal = live.user().offer(PASSING, "honolulu-next-day")
    assert refusal.status_code == 409 and "heldout challenge fetch" in refusal.json()["detail"]


def test_rows_are_built_from_a_source_on_disk_and_then_outlive_it(
    start_site, shared_data, tmp_path
):
    honolulu = {"slugs": ["honolulu-next-day"]}
    start_site(**honolulu, sources=None)
    live = start_site(**honolulu, sources=shared_data / "sources")
    assert live.visitor.api("/challenges/honolulu-next-day")["train_rows"] == 1820
    shutil.rmtree(tmp_path / "data" / "fetched")
    live = start_site(**honolulu, sources=None)
    line = """from sklearn.linear_model import LinearRegression
def predict(train_X, train_y, test_X):
    return LinearRegression().fit(train_X, train_y).predict(test_X)
"""
    assert live.user().submit(line, "honolulu-next-day")["score"] == 0.6874
