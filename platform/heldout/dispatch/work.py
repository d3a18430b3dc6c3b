"""Does one job: reads it, grades it, and stores the result exactly once."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime
from typing import TYPE_CHECKING, TypeVar

import structlog
from sqlalchemy import bindparam
from sqlmodel import Session, col, update

from heldout import clock
from heldout.catalog.challenge import Challenge
from heldout.dispatch import metrics
from heldout.dispatch.jobs import OwedJob, find_job, strike_off
from heldout.dispatch.queue import Dispatcher, add_jobs
from heldout.errors import UnavailableError
from heldout.grading.practice import practise
from heldout.grading.results import Grade, Report, Verdict
from heldout.grading.submit import final_score, grade
from heldout.records import standings, versions
from heldout.records.database import Database, after_commit, announce
from heldout.records.library import Edition, Library, Listing
from heldout.records.news import rejudge_topic, run_topic, submission_topic
from heldout.records.tables import JobKind, Judged, OtherResult, PracticeRun, Submission
from heldout_sandbox.job import SandboxError

if TYPE_CHECKING:
    from heldout_sandbox.supervisor import Sandbox

TRIES = 3
OUR_FAULT = "The grader failed, not your code. This cost no attempt: please try again."
FAULT_GRADE = Grade(verdict=Verdict.GRADER_FAULT, message=OUR_FAULT)
FAULT_REPORT = Report(verdict=Verdict.GRADER_FAULT, message=OUR_FAULT)
KEPT_OWED = "The grader failed, and its fault must not replace a result or a final score."

_STORE_REPORT = update(PracticeRun).where(col(PracticeRun.id) == bindparam("subject"))
_STORE_RESULT = update(Submission).where(col(Submission.id) == bindparam("subject"))

log = structlog.get_logger()
Result = TypeVar("Result")


@dataclass
class Grader:
    """The grading function that the embedded dispatcher and the workers share."""

    database: Database
    library: Library
    sandbox: "Sandbox"
    dispatcher: Dispatcher

    def perform(self, job_id: int) -> bool:
        """False if the job is still owed. Safe to call twice, or from two machines at once."""
        try:
            self._finish(job_id)
        except UnavailableError as error:
            log.warning("job put off", job=job_id, cause=str(error))
        except Exception:
            log.exception("job put off", job=job_id)
        else:
            return True
        return False

    def _finish(self, job_id: int) -> None:
        started = clock.now()
        for number in range(1, TRIES + 1):
            try:
                # A new version published while the job ran makes its result stale.
                while not self._attempt(job_id, started):
                    pass
                return
            except UnavailableError:
                raise
            except Exception:
                log.exception("job failed", job=job_id, attempt=number)
        # Such as a result that cannot be stored: trying for ever would block its user's line.
        self._give_up(job_id, started)

    def _attempt(self, job_id: int, started: datetime) -> bool:
        with self.database.read() as session:
            job = find_job(session, job_id)
            if job is None:
                return True
            listing = self.library.by_id(session, job.challenge_id)
            edition = self._edition_for(session, job, listing)
            if edition is None:
                return True
            challenge = self.library.challenge(session, edition)

        if job.kind == JobKind.PRACTICE:
            report = self._tried(
                job, lambda: practise(job.code, challenge, self.sandbox, folds=bool(job.folds))
            )
            self._store_report(job, report or FAULT_REPORT, started)
            return True
        judged, counts = self._judge(job, challenge, listing)

        with self.database.write() as session:
            listing = self._held(session, listing.id)
            current = self._edition_for(session, job, listing)
            if current is None or _identity(current) != _identity(edition):
                return False
            if _claim(session, job, judged.verdict, started):
                self._store(session, job, judged, listing, counts=counts)
        return True

    def _give_up(self, job_id: int, started: datetime) -> None:
        with self.database.read() as session:
            job = find_job(session, job_id)
        if job is None:
            return
        if job.kind == JobKind.PRACTICE:
            self._store_report(job, FAULT_REPORT, started)
        elif job.kind == JobKind.SUBMIT:
            with self.database.write() as session:
                listing = self._held(session, job.challenge_id)
                if _claim(session, job, Verdict.GRADER_FAULT, started):
                    self._store(session, job, _judged(FAULT_GRADE), listing, counts=False)
        else:
            raise UnavailableError(KEPT_OWED)

    def _held(self, session: Session, challenge_id: int) -> Listing:
        versions.hold_challenge(session, challenge_id)
        return self.library.by_id(session, challenge_id)

    def _edition_for(self, session: Session, job: OwedJob, listing: Listing) -> Edition | None:
        if job.kind != JobKind.REJUDGE:
            return listing.live
        pending = self.library.pending(session, listing.record)
        return pending if pending and pending.version.id == job.version_id else None

    def _tried(self, job: OwedJob, call: Callable[[], Result]) -> Result | None:
        """None when we failed every time."""
        for number in range(1, TRIES + 1):
            try:
                return call()
            except Exception:
                self._require_sandbox()
                log.exception("grading failed", job=job.id, kind=job.kind, attempt=number)
        return None

    def _require_sandbox(self) -> None:
        """One that is shut down, or cannot start, is no verdict on a job."""
        try:
            self.sandbox.wait_until_ready()
        except SandboxError as error:
            raise UnavailableError(str(error)) from error

    def _store_report(self, job: OwedJob, report: Report, started: datetime) -> None:
        text = report.model_dump_json()
        with self.database.write() as session:
            if _claim(session, job, report.verdict, started):
                values = {"subject": job.subject_id, "report": text}
                session.connection().execute(_STORE_REPORT, values)
                announce(session, run_topic(job.subject_id))

    def _judge(self, job: OwedJob, challenge: Challenge, listing: Listing) -> tuple[Judged, bool]:
        """Also whether the result costs an attempt."""
        judged, counts = Judged(), False
        if job.kind != JobKind.FINAL:
            result = self._tried(job, lambda: grade(job.code, challenge, self.sandbox))
            counts = result is not None and result.ran
            judged = _judged(result or FAULT_GRADE)
        rejudges_final = (
            job.kind == JobKind.REJUDGE
            and judged.score is not None
            and listing.record.private
            and challenge.rows.final is not None
        )
        if job.kind == JobKind.FINAL or rejudges_final:
            done = self._tried(job, lambda: [final_score(job.code, challenge, self.sandbox)])
            if done is None:
                raise UnavailableError(KEPT_OWED)
            judged.final_score, judged.final_done = done[0], True
        if job.kind == JobKind.REJUDGE and judged.verdict == Verdict.GRADER_FAULT:
            raise UnavailableError(KEPT_OWED)
        return judged, counts

    def _store(
        self, session: Session, job: OwedJob, judged: Judged, listing: Listing, *, counts: bool
    ) -> None:
        if job.kind == JobKind.SUBMIT:
            self._store_first_result(session, job, judged, listing, counts)
        elif job.kind == JobKind.FINAL:
            _update_submission(session, job, final_score=judged.final_score, final_done=True)
        else:
            self._store_rejudge(session, job, judged, listing)

    def _store_first_result(
        self, session: Session, job: OwedJob, judged: Judged, listing: Listing, counts: bool
    ) -> None:
        version = listing.live.version
        stamps = {"version_id": version.id, "graded_at": clock.now(), "counts": counts}
        _update_submission(session, job, **judged.model_dump(), **stamps)
        attempt = standings.Attempt(
            job.subject_id, job.user_id, counts, judged.verdict, None, judged.score, job.received_at
        )
        standings.count_in(session, listing, attempt)
        announce(session, submission_topic(job.subject_id))

        subject = [(job.subject_id, job.user_id)]
        if listing.record.private and version.final_count and judged.score is not None:
            add_jobs(session, self.dispatcher, JobKind.FINAL, subject)
        if pending := self.library.pending(session, listing.record):
            add_jobs(session, self.dispatcher, JobKind.REJUDGE, subject, pending.version.id)

    def _store_rejudge(
        self, session: Session, job: OwedJob, judged: Judged, listing: Listing
    ) -> None:
        pending = self.library.pending(session, listing.record)
        assert pending is not None  # retiring a pending version deletes its jobs
        session.add(
            OtherResult(
                **judged.model_dump(), version_id=pending.version.id, submission_id=job.subject_id
            )
        )
        session.flush()
        announce(session, rejudge_topic(listing.id))
        if pending.version.publish_when_ready and versions.is_rejudged(session, pending):
            versions.publish(session, listing, pending)


def _judged(result: Grade) -> Judged:
    return Judged(**result.model_dump(include=set(Judged.model_fields)))


def _update_submission(session: Session, job: OwedJob, **values: object) -> None:
    session.connection().execute(_STORE_RESULT, {"subject": job.subject_id, **values})


def _identity(edition: Edition) -> tuple[int, str]:
    return edition.version.id, edition.version.digest


def _claim(session: Session, job: OwedJob, verdict: str | None, started: datetime) -> bool:
    if not strike_off(session, job):
        return False
    after_commit(session, lambda: metrics.record(job, verdict, started))
    return True
