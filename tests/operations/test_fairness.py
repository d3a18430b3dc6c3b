"""Nobody starves. These look at the order of results, never at the clock."""

import threading
from collections import Counter

import pytest
from sqlmodel import col, func, insert, select

from heldout import clock
from heldout.dispatch import work
from heldout.records.tables import JobKind, QueuedJob, Submission, User
from heldout.services import publishing
from support.folders import edit_config, scoring
from support.sites import eventually

pytestmark = [pytest.mark.both_databases, pytest.mark.usefixtures("line")]

GOOD = scoring(0.9)
ENDLESS = "def predict(train_X, train_y, test_X):\n    while True: pass\n"


class Gate:
    """Holds jobs just before the sandbox, so that a test can fill the queue first."""

    def __init__(self, grade):
        self._grade, self.opened, self.order = grade, threading.Event(), []

    def __call__(self, code, *rest):
        self.order.append(code.rpartition("# ")[2])
        self.opened.wait()
        return self._grade(code, *rest)


@pytest.fixture
def gate(monkeypatch, live):
    monkeypatch.setattr(work, "grade", gate := Gate(work.grade))
    yield gate
    gate.opened.set()


def queue(person, code):
    response = person.offer(f"{code}# {person.name}", "line", wait=0)
    assert response.is_success, response.text
    return response.json()


def result(person, view):
    return person.api(f"/submissions/{view['id']}", wait=80)


def owed(live, *conditions):
    with live.site.database.read() as session:
        return session.exec(select(func.count(col(QueuedJob.id))).where(*conditions)).one()


def test_a_flood_takes_one_place_and_leaves_the_rest_to_others(live, gate):
    flooder, learner = live.user("flooder"), live.user()
    flood = [queue(flooder, GOOD) for _ in range(12)]
    eventually(lambda: gate.order)
    assert flooder.api(f"/submissions/{flood[0]['id']}")["status"] == "running"
    assert flooder.api(f"/submissions/{flood[-1]['id']}")["position"] >= 11
    queue(learner, GOOD)
    eventually(lambda: "learner" in gate.order)
    assert gate.order == ["flooder", "learner"]
    gate.opened.set()
    assert result(flooder, flood[-1])["verdict"] == "passed"


def test_behind_more_floods_than_cores_a_learner_waits_one_round(live, gate, sandbox):
    flooders = [live.user(f"flooder{number}") for number in range(sandbox.cores + 2)]
    for flooder in flooders:
        for _ in range(5):
            queue(flooder, GOOD)
    learner = live.user()
    view = queue(learner, GOOD)
    assert view["status"] == "queued" and view["position"] <= len(flooders) + 1
    gate.opened.set()
    assert result(learner, view)["verdict"] == "passed"
    # Two when threads that took their jobs together reach the gate in another order.
    assert max(Counter(gate.order[: gate.order.index("learner")]).values()) <= 2


def test_endless_loops_do_not_keep_a_learner_waiting_for_them_all(line, start_site, sandbox):
    edit_config(line, time_limit_seconds=1)
    live = start_site()
    loopers = [live.user(f"looper{number}") for number in range(sandbox.cores)]
    learner = live.user()
    for _ in range(20):
        for looper in loopers:
            queue(looper, ENDLESS)
    mine = queue(learner, GOOD)
    assert result(learner, mine)["status"] == "done"
    with live.site.database.read() as session:
        own = session.get_one(Submission, mine["id"])
        meanwhile = col(Submission.graded_at).between(own.received_at, own.graded_at)
        assert session.exec(select(func.count()).where(meanwhile)).one() <= 3 * len(loopers) + 1
    assert owed(live) > len(loopers)


def test_a_rejudge_of_ten_thousand_goes_last_and_fills_no_queue(live, gate, sandbox):
    learner, site = live.user(), live.site
    live.instructor()
    with site.database.write() as session:
        teacher = session.exec(select(User).where(User.name == "teacher")).one()
        listing = site.library.by_slug(session, "line")
        old = Submission(
            user_id=teacher.id,
            challenge_id=listing.id,
            version_id=listing.live.version.id,
            code=f"{GOOD}# old",
            verdict="passed",
            score=0.9,
            graded_at=clock.now(),
        )
        session.connection().execute(insert(Submission), [old.model_dump(exclude={"id"})] * 10_000)
    publishing.rejudge(site, teacher, "line")
    slots = max(1, sandbox.cores - 1)
    eventually(lambda: len(gate.order) == slots)
    view = queue(learner, GOOD)
    eventually(lambda: "learner" in gate.order)  # with every rejudge still held at the gate
    assert gate.order == ["old"] * slots + ["learner"]
    gate.opened.set()
    assert result(learner, view)["verdict"] == "passed"
    eventually(lambda: 9_000 < owed(live, QueuedJob.kind == JobKind.REJUDGE) < 9_995)


def test_a_full_queue_answers_429_before_accepting_anything(start_site, monkeypatch):
    live = start_site(queue_limit=3)
    monkeypatch.setattr(work, "grade", gate := Gate(work.grade))
    people = [live.user(f"learner{number}") for number in range(4)]
    try:
        views = [queue(person, GOOD) for person in people[:3]]
        for kind in ("submissions", "runs"):
            refusal = people[3].offer(GOOD, "line", kind, wait=0)
            assert refusal.status_code == 429 and "queue is full" in refusal.text
            assert int(refusal.headers["retry-after"]) > 0
        assert people[3].api("/submissions") == [] and owed(live) == 3
    finally:
        gate.opened.set()
    result(people[0], views[0])
    assert people[3].submit(GOOD, "line")["verdict"] == "passed"
