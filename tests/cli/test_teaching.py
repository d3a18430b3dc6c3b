"""`heldout challenge push` and `rejudge`."""

import shutil

import pytest

from heldout.paths import BUNDLED_CHALLENGES
from support.folders import edit_config
from support.solutions import BELOW_TARGET, PASSING

PUSH, REJUDGE = ("challenge", "push", "week-1"), ("challenge", "rejudge", "week-1")


@pytest.fixture
def folder(live, computer):
    """A challenge on an instructor's computer."""
    computer.use(live.url, live.instructor().token)
    return shutil.copytree(BUNDLED_CHALLENGES / "noisy-quadratic", computer.cwd / "week-1")


def is_public(live):
    return live.visitor.get("/api/v1/challenges/week-1").is_success


def test_a_draft_stays_a_draft_until_it_is_published(live, computer, folder):
    assert "--publish" in computer.run(*PUSH, "--draft").stdout
    edit_config(folder, title="Week one")
    assert computer.json(*PUSH)["state"] == "draft"
    assert not is_public(live)
    computer.cwd = folder
    computer.run("challenge", "push", ".", "--publish")
    assert live.visitor.api("/challenges/week-1")["title"] == "Week one"


def test_a_broken_folder_exits_1_with_its_problems(live, computer, folder):
    edit_config(folder, targte=0.5)
    assert "error: challenge.toml" in computer.run(*PUSH, status=1).stdout
    assert not is_public(live)
    assert "no challenge.toml" in computer.refusal("challenge", "push", "week-1/hidden")


def test_a_learner_may_neither_push_nor_rejudge(live, computer, folder):
    computer.use(live.url, live.user().token)
    assert "Only an instructor" in computer.refusal(*PUSH)
    assert "Only an instructor" in computer.refusal("challenge", "rejudge", "noisy-quadratic")


def test_a_rejudge_with_nothing_pending_applies_itself(live, computer, folder):
    computer.run(*PUSH)
    learner = live.user()
    learner.submit(PASSING, "week-1")
    assert computer.json(*REJUDGE)["outcome"] == "rejudged"
    assert "no pending version" in computer.refusal(*REJUDGE, "--publish")
    assert learner.api("/challenges/week-1/progress")["points"] == 25


@pytest.mark.parametrize(("choice", "points"), [("--publish", 40), ("--discard", 25)])
def test_a_pending_version_changes_no_grade_until_it_is_published(
    live, computer, folder, choice, points
):
    computer.run(*PUSH)
    learner = live.user()
    learner.submit(PASSING, "week-1")
    live.user("other").submit(BELOW_TARGET, "week-1")
    edit_config(folder, points=40)
    assert "pending version" in computer.run(*PUSH).stdout
    gains, losses = computer.run(*REJUDGE).stdout.split("Who loses")
    assert gains.split()[-5] == "learner"
    assert gains.split()[-2:] == ["25", "40"]
    assert losses.startswith(": nobody")
    assert learner.api("/challenges/week-1/progress")["points"] == 25
    computer.run(*REJUDGE, choice)
    assert learner.api("/challenges/week-1/progress")["points"] == points
    assert "no pending version" in computer.refusal(*REJUDGE, choice)
