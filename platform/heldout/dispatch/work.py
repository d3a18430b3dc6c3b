"""Does one job: reads it, grades it, and stores the result exactly once."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeVar

import structlog
from sqlmodel import Session, col, delete, select

from heldout import clock
from heldout.catalog.challenge import Challenge
from heldout.dispatch.queue import Dispatcher, add_jobs
from heldout.grading.practice import practise
from heldout.grading.results import Grade, Report, Verdict
from heldout.grading.runner import Runner
from heldout.grading.submit import final_score, grade
from heldout.records import standings, versions
from heldout.records.database import Database, announce
from heldout.records.library import Edition, Library, Listing
from heldout.records.news import rejudge_topic, run_topic, submission_topic
from heldout.records.tables import JobKind, Judged, OtherResult, PracticeRun, QueuedJob, Submission

TRIES = 3
OUR_FAULT = "The grader failed, not your code. This cost no attempt: please try again."

log = structlog.get_logger()
Result = TypeVar("Result")


class InterruptedJobError(Exception):
    """The job is still owed, and nothing was stored."""


@dataclass
class Grader:
    """The grading function that the embedded dispatcher and the workers share."""

    database: Database
    library: Library
    runner: Runner
    dispatcher: Dispatcher
    stopping: bool = False  # a sandbox that is being shut down is no verdict on a job

    def perform(self, job_id: int) -> None:
        """Safe to call twice, or from two machines at once. If it raises, call it again later."""
        # A new version published while the job ran makes its result stale.
        while not self._attempt(job_id):
            pass

    def _attempt(self, job_id: int) -> bool:
        with self.database.read() as session:
            job = session.get(QueuedJob, job_id)
            if job is None:
                return True
            subject = self._subject(session, job)
            listing = self.library.by_id(session, subject.challenge_id)
            edition = self._edition_for(session, job, listing)
            if edition is None:
                return True
            challenge = self.library.challenge(session, edition)

        if isinstance(subject, PracticeRun):
            self._practise(job, subject, challenge)
            return True
        judged = self._judge(job, subject.code, challenge, listing)

        with self.database.write() as session:
            versions.hold_challenge(session, listing.id)
            listing = self.library.by_id(session, listing.id)
            if job.kind != JobKind.REJUDGE and listing.live.version.id != edition.version.id:
                return False
            if _claim(session, job):
                self._store(session, job, judged, listing)
        return True

    def _subject(self, session: Session, job: QueuedJob) -> Submission | PracticeRun:
        if job.kind == JobKind.PRACTICE:
            return session.get_one(PracticeRun, job.subject_id)
        return session.get_one(Submission, job.subject_id)

    def _edition_for(self, session: Session, job: QueuedJob, listing: Listing) -> Edition | None:
        if job.kind != JobKind.REJUDGE:
            return listing.live
        pending = self.library.pending(session, listing.record)
        return pending if pending and pending.version.id == job.version_id else None

    def _tried(self, job: QueuedJob, call: Callable[[], Result]) -> Result | None:
        """None when we failed every time."""
        for number in range(1, TRIES + 1):
            try:
                return call()
            except Exception as error:
                if self.stopping:
                    raise InterruptedJobError from error
                log.exception("grading failed", job=job.id, kind=job.kind, attempt=number)
        return None

    def _practise(self, job: QueuedJob, run: PracticeRun, challenge: Challenge) -> None:
        report = self._tried(
            job, lambda: practise(run.code, challenge, self.runner, folds=run.folds)
        ) or Report(verdict=Verdict.GRADER_FAULT, message=OUR_FAULT)
        with self.database.write() as session:
            if _claim(session, job):
                session.get_one(PracticeRun, run.id).report = report.model_dump_json()
                announce(session, run_topic(run.id))

    def _judge(self, job: QueuedJob, code: str, challenge: Challenge, listing: Listing) -> Judged:
        judged = Judged()
        if job.kind != JobKind.FINAL:
            result = self._tried(job, lambda: grade(code, challenge, self.runner)) or Grade(
                verdict=Verdict.GRADER_FAULT, message=OUR_FAULT
            )
            judged = Judged(**result.model_dump(include=set(Judged.model_fields)))
        rejudges_final = (
            job.kind == JobKind.REJUDGE
            and judged.score is not None
            and listing.record.private
            and challenge.rows.final is not None
        )
        if job.kind == JobKind.FINAL or rejudges_final:
            done = self._tried(job, lambda: [final_score(code, challenge, self.runner)])
            if done is None:
                # No verdict stands for "we failed on the final rows", so the job stays owed.
                raise InterruptedJobError
            judged.final_score, judged.final_done = done[0], True
        if job.kind == JobKind.REJUDGE and judged.verdict == Verdict.GRADER_FAULT:
            raise InterruptedJobError  # our fault must not replace a learner's result
        return judged

    def _store(self, session: Session, job: QueuedJob, judged: Judged, listing: Listing) -> None:
        submission = session.get_one(Submission, job.subject_id)
        if job.kind == JobKind.SUBMIT:
            self._store_first_result(session, submission, judged, listing)
        elif job.kind == JobKind.FINAL:
            submission.final_score, submission.final_done = judged.final_score, True
        else:
            self._store_rejudge(session, submission, judged, listing)

    def _store_first_result(
        self, session: Session, submission: Submission, judged: Judged, listing: Listing
    ) -> None:
        submission.sqlmodel_update(judged)
        submission.version_id, submission.graded_at = listing.live.version.id, clock.now()
        submission.counts = judged.verdict != Verdict.GRADER_FAULT
        standings.count_in(session, listing, submission)
        announce(session, submission_topic(submission.id))

        follow_ups: list[tuple[JobKind, int | None]] = []
        if listing.record.private and listing.live.version.final_count and judged.score is not None:
            follow_ups.append((JobKind.FINAL, None))
        if pending := self.library.pending(session, listing.record):
            follow_ups.append((JobKind.REJUDGE, pending.version.id))
        for kind, version_id in follow_ups:
            job = QueuedJob(
                kind=kind,
                user_id=submission.user_id,
                subject_id=submission.id,
                version_id=version_id,
            )
            add_jobs(session, self.dispatcher, job)

    def _store_rejudge(
        self, session: Session, submission: Submission, judged: Judged, listing: Listing
    ) -> None:
        pending = self.library.pending(session, listing.record)
        assert pending is not None  # retiring a pending version deletes its jobs
        session.add(
            OtherResult(
                **judged.model_dump(), version_id=pending.version.id, submission_id=submission.id
            )
        )
        session.flush()
        announce(session, rejudge_topic(listing.id))
        if pending.version.publish_when_ready and versions.is_rejudged(session, pending):
            versions.publish(session, listing, pending)


def owed_jobs(database: Database) -> list[QueuedJob]:
    with database.read() as session:
        return list(session.exec(select(QueuedJob).order_by(col(QueuedJob.id))))


def _claim(session: Session, job: QueuedJob) -> bool:
    return session.exec(delete(QueuedJob).where(col(QueuedJob.id) == job.id)).rowcount == 1
