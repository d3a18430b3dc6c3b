from concurrent.futures import ThreadPoolExecutor

import pytest

from support.folders import edit_config, offset_by, scoring
from support.sites import eventually
from support.solutions import NOT_PYTHON
from teach.helpers import points, ready_version, review, text_of

pytestmark = pytest.mark.both_databases

PENDING = "/challenges/line/pending"


def moves(found):
    return [tuple(move.values()) for move in found]


def test_who_gains_and_loses_is_what_publishing_then_does(line, live, teacher):
    # With every hidden label raised by 0.5, x + d scores 1 − (d − 0.5)², not 1 − d².
    offsets = {"rises": [0.8], "falls": [-0.5, -2], "better": [1.5], "same": [0.25], "held": [0.5]}
    people = {name: live.user(name) for name in offsets}
    for name, tries in offsets.items():
        for offset in tries:
            people[name].submit(offset_by(offset), "line")
    people["same"].submit(NOT_PYTHON, "line")
    (line / "hidden" / "test.csv").write_text("x,y\n" + "-1,-0.5\n1,1.5\n" * 5)

    pending = ready_version(teacher)
    assert (pending["done"], pending["total"]) == (6, 6)
    assert pending["changes"] == ["rows: other values"]
    assert moves(pending["gains"]) == [("rises", 0.36, 0.91, 0, 10), ("better", -1.25, 0, 0, 0)]
    assert moves(pending["losses"]) == [("falls", 0.75, 0, 10, 0), ("held", 0.75, None, 10, 0)]
    assert "rises 0.3600 → 0.9100 0 → 10" in text_of(teacher.get("/teach/challenges/line"))
    assert points(people["falls"]) == 10

    teacher.post(f"/api/v1{PENDING}/publish", json={"version": pending["version"]})
    earned = {name: points(person) for name, person in people.items()}
    assert earned == {"rises": 10, "falls": 0, "better": 0, "same": 10, "held": 0}
    assert teacher.api(PENDING) is None
    assert "R² 0.3600" in text_of(teacher.get("/teach/submissions/1")).split("other versions")[1]


def test_the_impact_follows_later_work_and_decisions(line, live, teacher):
    held = live.user().submit(offset_by(0), "line")
    edit_config(line, points=30)
    assert ready_version(teacher)["gains"] == []
    review(teacher, held, "cleared")
    assert moves(ready_version(teacher)["gains"]) == [("learner", 1, 1, 10, 30)]
    live.user("other").submit(scoring(0.75), "line")
    assert [move["user"] for move in ready_version(teacher)["gains"]] == ["learner", "other"]


def test_scores_of_different_metrics_are_not_compared(line, live, teacher):
    live.user().submit(offset_by(0.5), "line")
    live.user("other").submit(offset_by(0.25), "line")
    edit_config(line, metric="mae", target=0.3, baseline=1, ceiling=None)
    pending = ready_version(teacher)
    assert pending["changes"] == ["target: 0.5 → 0.3", "metric: r2 → mae", "ceiling: 0.99 → none"]
    assert (pending["gains"], moves(pending["losses"])) == ([], [("learner", 0.75, 0.5, 10, 0)])


def test_a_rejudge_shows_its_progress_and_wakes_whoever_waits(line, live, teacher, gate):
    live.user().submit(scoring(0.75), "line")
    gate.clear()
    assert teacher.post("/api/v1/challenges/line/rejudge").status_code == 204
    pending = teacher.api(PENDING, wait=0.2)
    assert [pending[key] for key in ("done", "total", "ready", "changes")] == [0, 1, False, []]
    with ThreadPoolExecutor() as pool:
        waiting = pool.submit(teacher.api, PENDING, wait=300)  # far beyond the client's patience
        eventually(lambda: any("rejudge" in t for t in live.site.database.news._subscriptions))
        gate.set()
        assert waiting.result() is None


def test_a_version_can_be_published_before_it_is_ready_or_discarded(line, live, teacher, gate):
    learner = live.user()
    learner.submit(scoring(0.75), "line")
    edit_config(line, points=20)
    ready_version(teacher)
    assert teacher.delete(f"/api/v1{PENDING}").status_code == 204
    assert teacher.delete(f"/api/v1{PENDING}").status_code == 409

    gate.clear()
    edit_config(line, points=30)
    version = eventually(lambda: teacher.api(PENDING))["version"]
    publish = f"/teach{PENDING}/publish"
    assert teacher.post(publish, data={"version": version - 1}).status_code == 409
    answer = teacher.post(publish, data={"version": version}, follow_redirects=True)
    assert "will be in force" in text_of(answer)
    assert points(learner) == 10
    gate.set()
    eventually(lambda: points(learner) == 30)
