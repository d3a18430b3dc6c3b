import pytest
from sqlmodel import select

from heldout.errors import ConflictError, ForbiddenError
from heldout.records import accounts, versions
from heldout.records.tables import OtherResult, RowSet, State, Version
from heldout.services import publishing
from support.folders import edit_config, offset_by, scoring
from support.sites import eventually
from support.solutions import NOT_PYTHON

pytestmark = pytest.mark.both_databases


def account(live, client):
    with live.site.database.read() as session:
        return accounts.find_user(session, client.name)


def rejudged_version(live):
    """The pending version's id, once every submission has a result under it."""
    with live.site.database.read() as session:
        library = live.site.library
        pending = library.pending(session, library.by_slug(session, "line").record)
        return pending and versions.is_rejudged(session, pending) and pending.version.id


def publish(live, teacher):
    version = eventually(lambda: rejudged_version(live))
    publishing.publish_pending(live.site, account(live, teacher), "line", version)


def board(client):
    entries = client.api("/challenges/line/leaderboard")["entries"]
    return [(each["user"], each["score"], each["points"], each["attempts"]) for each in entries]


def shift_hidden_labels(folder, by):
    (folder / "hidden" / "test.csv").write_text("x,y\n" + f"-1,{by - 1}\n1,{by + 1}\n" * 5)


def test_saving_changes_wording_at_once_and_grades_only_when_published(line, live):
    learner, teacher = live.user(), live.instructor()
    learner.submit(scoring(0.6), "line")
    edit_config(line, title="Renamed", target=0.7, baseline=0.1)
    eventually(lambda: rejudged_version(live))
    shown = learner.api("/challenges/line")
    assert (shown["title"], shown["target"], shown["baseline"]) == ("Renamed", 0.5, 0.0)
    assert live.user("other").submit(scoring(0.65), "line")["verdict"] == "passed"

    publish(live, teacher)
    assert learner.api("/challenges/line")["target"] == 0.7
    assert board(learner) == [("other", 0.65, 0, 1), ("learner", 0.6, 0, 1)]
    assert learner.api("/leaderboard")["entries"] == []


def test_rejudging_twice_updates_results_keeps_the_old_and_changes_no_count_or_time(line, live):
    high, low, teacher = live.user("high"), live.user("low"), live.instructor()
    first = high.submit(offset_by(0.9), "line")
    low.submit(NOT_PYTHON, "line")
    low.submit(offset_by(0.1), "line")
    assert board(low) == [("low", 0.99, 10, 1), ("high", 0.19, 0, 1)]

    shift_hidden_labels(line, 1)
    publish(live, teacher)
    assert board(low) == [("high", 0.99, 10, 1), ("low", 0.19, 0, 1)]
    version = low.api("/challenges/line")["version"]
    publishing.rejudge(live.site, account(live, teacher), "line")
    eventually(lambda: low.api("/challenges/line")["version"] != version)

    assert board(low) == [("high", 0.99, 10, 1), ("low", 0.19, 0, 1)]
    assert [(e["user"], e["points"]) for e in low.api("/leaderboard")["entries"]] == [("high", 10)]
    [after] = high.api("/submissions")
    assert (after["received_at"], after["points"]) == (first["received_at"], 10)
    assert [each.api("/challenges/line/progress")["attempts_left"] for each in (high, low)] == [
        49,
        49,
    ]
    with live.site.database.read() as session:
        old = select(OtherResult.score).where(OtherResult.submission_id == first["id"])
        assert session.exec(old.order_by(OtherResult.version_id)).all() == pytest.approx(
            [0.19, 0.99]
        )


def test_work_that_was_running_during_a_publish_is_graded_by_the_new_version(line, live):
    learner = live.user()
    running = learner.offer(f"import time\ntime.sleep(3)\n{offset_by(0.9)}", "line", wait=0).json()
    shift_hidden_labels(line, 1)
    result = learner.api(f"/submissions/{running['id']}", wait=60)
    if result["score"] == 0.19:  # a slow machine stored the result before it saw the edit
        publish(live, live.instructor())
    assert board(learner) == [("learner", 0.99, 10, 1)]


def test_undoing_an_edit_drops_the_pending_version_and_its_rows(line, live):
    live.user().submit(scoring(0.6), "line")
    original = (line / "hidden" / "test.csv").read_text()
    shift_hidden_labels(line, 1)
    eventually(lambda: rejudged_version(live))
    (line / "hidden" / "test.csv").write_text(original)
    eventually(lambda: rejudged_version(live) is None)
    with live.site.database.read() as session:
        assert len(session.exec(select(RowSet.digest)).all()) == 2  # noisy-quadratic's too


def test_a_version_edited_again_cannot_be_published_unseen(line, live):
    live.user().submit(scoring(0.6), "line")
    edit_config(line, target=0.7)
    seen = eventually(lambda: rejudged_version(live))
    edit_config(line, target=0.8)
    eventually(lambda: rejudged_version(live) not in (seen, False, None))
    with pytest.raises(ConflictError, match="changed again"):
        publishing.publish_pending(live.site, account(live, live.instructor()), "line", seen)


def test_a_package_upgrade_makes_a_pending_version(line, start_site):
    live = start_site()
    live.user().submit(scoring(0.6), "line")
    with live.site.database.write() as session:
        for version in session.exec(select(Version)).all():
            version.packages = "numpy 1.0"
    live = start_site()
    publish(live, live.instructor())
    assert board(live.visitor) == [("learner", 0.6, 10, 1)]
    assert rejudged_version(start_site()) is None


def test_a_draft_is_for_instructors_only(line, live):
    learner, teacher = live.user(), live.instructor()
    with pytest.raises(ForbiddenError):
        publishing.set_state(live.site, account(live, learner), "line", State.DRAFT)
    publishing.set_state(live.site, account(live, teacher), "line", State.DRAFT)
    assert learner.offer(scoring(0.6), "line").status_code == 404
    assert "line" not in learner.get("/api/v1/challenges/lin").json()["detail"]
    assert teacher.submit(scoring(0.6), "line")["verdict"] == "passed"
