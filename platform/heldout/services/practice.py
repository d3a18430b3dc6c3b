"""Practice runs: on training rows only, so they may show everything and count for nothing."""

import json

from heldout.dispatch.queue import add_jobs
from heldout.errors import NotFoundError
from heldout.grading.results import Report, Verdict
from heldout.records.database import hold
from heldout.records.tables import JobKind, PracticeRun, QueuedJob, User
from heldout.services import access, quota
from heldout.services.site import Site
from heldout.services.waiting import Work, unfinished


class RunView(Work, Report):
    verdict: Verdict | None = None  # type: ignore[assignment]
    message: str = ""
    points: int = 0  # always: the shape is a submission's


def start_run(site: Site, user: User, slug: str, code: str, *, folds: bool = False) -> int:
    quota.require_acceptable_code(code)
    with site.database.write() as session:
        hold(session, f"user:{user.id}")
        listing = access.find_challenge(site, session, user, slug)
        access.require_open(listing)
        quota.require_run_rate(site, session, user)
        quota.require_queue_room(site, session, user)
        run = PracticeRun(user_id=user.id, challenge_id=listing.id, code=code, folds=folds)
        session.add(run)
        session.flush()
        job = QueuedJob(kind=JobKind.PRACTICE, user_id=user.id, subject_id=run.id)
        add_jobs(session, site.dispatcher, job)
        return run.id


def view_run(site: Site, user: User, run_id: int) -> RunView:
    with site.database.read() as session:
        run = session.get(PracticeRun, run_id)
        if run is None or not access.may_see_work(session, user, run):
            raise NotFoundError(f"You have no practice run {run_id}.")
        if run.report is None:
            return RunView(**unfinished(site, session, JobKind.PRACTICE, run.id).model_dump())
        return RunView(id=run.id, status="done", **json.loads(run.report))
