import pytest

from support.folders import edit_config, offset_by, scoring
from teach.helpers import points, ready_version, review, text_of

pytestmark = pytest.mark.both_databases


def best_scores(live):
    entries = live.visitor.api("/challenges/line/leaderboard")["entries"]
    return [(entry["user"], entry["score"]) for entry in entries]


def test_a_decision_sets_points_and_rank_and_can_be_changed(line, live, teacher):
    learner = live.user()
    learner.submit(scoring(0.25), "line")
    held = learner.submit(offset_by(0), "line")
    assert "1 held submission awaits" in text_of(teacher.get("/teach"))
    steps = [("cleared", "passed", 10, 1), ("rejected", "held", 0, 0.25), (None, "held", 0, 0.25)]
    for decision, verdict, earned, best in steps:
        assert review(teacher, held, decision).json()["verdict"] == verdict
        assert (points(learner), best_scores(live)) == (earned, [("learner", best)])
        overall = live.visitor.api("/leaderboard")["entries"]
        assert sum(entry["points"] for entry in overall) == earned
        waiting, decided = (text_of(teacher.get(f"/teach/held?decided={d}")) for d in (0, 1))
        assert ("#2" in waiting, "#2" in decided) == (not decision, bool(decision))


def test_only_held_work_is_reviewed_and_only_by_an_instructor(line, live, teacher):
    learner = live.user()
    assert review(teacher, learner.submit(scoring(0.75), "line"), "rejected").status_code == 409
    assert review(learner, learner.submit(offset_by(0), "line"), "cleared").status_code == 403
    assert review(teacher, {"id": 99}, "cleared").status_code == 404


def test_a_rejection_outlasts_a_new_version_and_can_still_be_taken_back(line, live, teacher):
    learner = live.user()
    held = learner.submit(offset_by(0), "line")
    review(teacher, held, "rejected")
    edit_config(line, ceiling=None)
    pending = ready_version(teacher)
    assert pending["gains"] == []
    teacher.post("/api/v1/challenges/line/pending/publish", json={"version": pending["version"]})
    assert points(learner) == 0
    assert teacher.post(f"/teach/submissions/{held['id']}/review").status_code == 303
    assert points(learner) == 10
