"""Practice runs: on training rows only, so they may show everything and count for nothing."""

import json

from sqlmodel import col, insert

from heldout import clock
from heldout.dispatch.queue import add_jobs
from heldout.errors import NotFoundError
from heldout.grading.results import Report, Verdict
from heldout.records.database import hold
from heldout.records.tables import JobKind, PracticeRun, User
from heldout.services import access, quota
from heldout.services.site import Site
from heldout.services.waiting import Work, unfinished

_ADD = insert(PracticeRun).returning(col(PracticeRun.id))


class RunView(Work, Report):
    verdict: Verdict | None = None  # type: ignore[assignment]
    message: str = ""
    points: int = 0  # always: the shape is a submission's


def start_run(site: Site, user: User, slug: str, code: str, *, folds: bool = False) -> RunView:
    quota.require_acceptable_code(code)
    with site.database.write() as session:
        hold(session, f"user:{user.id}")
        listing = access.find_challenge(site, session, user, slug)
        access.require_open(listing)
        quota.require_run_rate(site, session, user)
        quota.require_queue_room(site, session, user)
        row = {"user_id": user.id, "challenge_id": listing.id, "code": code, "folds": folds}
        number = session.connection().execute(_ADD, row | {"received_at": clock.now()}).scalar_one()
        add_jobs(session, site.dispatcher, JobKind.PRACTICE, [(number, user.id)])
    return RunView(id=number, status="queued")


def view_run(site: Site, user: User, run_id: int) -> RunView:
    with site.database.read() as session:
        run = session.get(PracticeRun, run_id)
        if run is None or not access.may_see_work(session, user, run):
            raise NotFoundError(f"You have no practice run {run_id}.")
        if run.report is None:
            return RunView(**unfinished(site, session, JobKind.PRACTICE, run.id).model_dump())
        return RunView(id=run.id, status="done", **json.loads(run.report))
