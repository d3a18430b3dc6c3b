"""A job has exactly one result, whatever befalls it."""

import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from sqlmodel import select

from heldout.dispatch import work
from heldout.records.tables import QueuedJob, Standing
from heldout.services import submissions
from heldout_sandbox.job import SandboxError
from support.folders import scoring
from support.sites import eventually

pytestmark = [pytest.mark.both_databases, pytest.mark.usefixtures("line")]

GOOD = scoring(0.9)


def rows(live, table):
    with live.site.database.read() as session:
        return session.exec(select(table)).all()


def test_a_job_that_three_graders_do_at_once_counts_once(live, monkeypatch):
    site, together, grade = live.site, threading.Barrier(3), work.grade
    monkeypatch.setattr(work, "grade", lambda *args: (grade(*args), together.wait(60))[0])
    learner = live.user()
    number = learner.offer(GOOD, "line", wait=0).json()["id"]
    (job,) = rows(live, QueuedJob)
    other = work.Grader(site.database, site.library, site.sandbox, site.dispatcher)
    with ThreadPoolExecutor(2) as threads:
        assert all(threads.map(other.perform, [job.id] * 2))
    assert learner.api(f"/submissions/{number}")["points"] == 10
    assert [(each.attempts, each.points) for each in rows(live, Standing)] == [(1, 10)] * 2


def test_a_job_whose_transaction_fails_is_never_run(live, monkeypatch):
    add_jobs, ran = submissions.add_jobs, []

    def add_and_fail(*args):
        add_jobs(*args)
        raise submissions.ConflictError("no")

    perform = work.Grader.perform
    monkeypatch.setattr(work.Grader, "perform", lambda *args: (ran.append(1), perform(*args))[1])
    learner = live.user()
    with monkeypatch.context() as patch:
        patch.setattr(submissions, "add_jobs", add_and_fail)
        assert learner.offer(GOOD, "line").status_code == 409
    learner.submit(GOOD, "line")
    assert len(ran) == len(learner.api("/submissions")) == 1


def test_while_the_sandbox_cannot_start_work_stays_owed(live, sandbox, monkeypatch):
    asked = []

    def down(*_):
        asked.append(1)
        raise SandboxError("The template process could not be started.")

    learner = live.user()
    with monkeypatch.context() as patch:
        for name in ("run", "run_each", "wait_until_ready"):
            patch.setattr(sandbox, name, down)
        number = learner.offer(GOOD, "line", wait=0).json()["id"]
        eventually(lambda: len(asked) >= 2)
    assert learner.api(f"/submissions/{number}", wait=60)["verdict"] == "passed"


@pytest.mark.parametrize("kind", ["submissions", "runs"])
def test_a_job_that_can_never_be_done_ends_as_our_fault_and_blocks_nobody(live, monkeypatch, kind):
    learner = live.user()
    with monkeypatch.context() as patch:
        patch.setattr(live.site.library, "challenge", lambda *_: 1 / 0)
        assert learner.submit(GOOD, "line", kind)["verdict"] == "grader_fault"
    assert learner.submit(GOOD, "line", kind)["verdict"] == "passed"


@pytest.mark.parametrize("kind", ["submissions", "runs"])
def test_text_that_no_database_stores_still_gives_the_real_verdict(live, kind):
    code = "def predict(a, b, c):\n    print(chr(0))\n    raise ValueError(chr(0) + chr(0xD800))\n"
    assert live.user().submit(code, "line", kind)["verdict"] == "error"
