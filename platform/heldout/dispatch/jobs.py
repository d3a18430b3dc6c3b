"""Reads an owed job with its code, and strikes it off."""

from datetime import datetime
from typing import NamedTuple

from sqlalchemy import bindparam, select
from sqlmodel import Session, col, delete, func

from heldout.records.tables import JobKind, PracticeRun, QueuedJob, Submission


class OwedJob(NamedTuple):
    id: int
    kind: str
    user_id: int
    subject_id: int
    version_id: int | None
    queued_at: datetime
    # Of the submission or the practice run.
    challenge_id: int
    code: str
    received_at: datetime
    folds: bool | None


_IS_PRACTICE = col(QueuedJob.kind) == JobKind.PRACTICE
_WITH_SUBJECT = (
    select(
        *(getattr(QueuedJob, name) for name in OwedJob._fields[:6]),
        *(
            func.coalesce(getattr(Submission, name), getattr(PracticeRun, name))
            for name in ("challenge_id", "code", "received_at")
        ),
        col(PracticeRun.folds),
    )
    .select_from(QueuedJob)
    .outerjoin(Submission, ~_IS_PRACTICE & (col(Submission.id) == QueuedJob.subject_id))
    .outerjoin(PracticeRun, _IS_PRACTICE & (col(PracticeRun.id) == QueuedJob.subject_id))
    .where(col(QueuedJob.id) == bindparam("id"))
)
# After a restore, the id alone may name another job.
_STRIKE_OFF = delete(QueuedJob).where(
    col(QueuedJob.id) == bindparam("id"), col(QueuedJob.queued_at) == bindparam("queued_at")
)


def find_job(session: Session, job_id: int) -> OwedJob | None:
    row = session.connection().execute(_WITH_SUBJECT, {"id": job_id}).first()
    return OwedJob._make(row) if row else None


def strike_off(session: Session, job: OwedJob) -> bool:
    """Of all who did this job, one hears True."""
    which = {"id": job.id, "queued_at": job.queued_at}
    return session.connection().execute(_STRIKE_OFF, which).rowcount == 1
