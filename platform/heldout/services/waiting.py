"""Where a submission or a practice run stands on its way to a result."""

from typing import Literal

from pydantic import BaseModel
from sqlalchemy import bindparam
from sqlmodel import Session, select

from heldout.dispatch.fairness import Ticket
from heldout.records.tables import JobKind, QueuedJob
from heldout.services.site import Site

_TICKET = select(QueuedJob.id, QueuedJob.user_id, QueuedJob.kind).where(
    QueuedJob.kind == bindparam("kind"), QueuedJob.subject_id == bindparam("subject")
)


class Work(BaseModel):
    id: int
    status: Literal["queued", "running", "done"]
    position: int | None = None  # in the queue, from 1


def unfinished(site: Site, session: Session, kind: JobKind, subject_id: int) -> Work:
    job = session.connection().execute(_TICKET, {"kind": kind, "subject": subject_id}).first()
    # With no job, its result was stored a moment ago and the next look will find it.
    position = site.dispatcher.position(session, Ticket(*job)) if job else 0
    return Work(
        id=subject_id, status="queued" if position else "running", position=position or None
    )
