"""What the services need from a dispatcher, embedded or distributed."""

from collections.abc import Sequence
from typing import Protocol

from sqlmodel import Session, col, insert

from heldout import clock
from heldout.dispatch.fairness import Ticket
from heldout.records.tables import JobKind, QueuedJob

CLOSE_SECONDS = 3.0  # that a running job is given to finish
RETRY_SECONDS = 3.0  # until a job that could not be finished is tried again

_ADD = insert(QueuedJob).returning(col(QueuedJob.id), col(QueuedJob.user_id), col(QueuedJob.kind))


class Dispatcher(Protocol):
    def lead(self) -> None:
        """A server's first call: from now on, only its software may grade for the site."""

    def start(self) -> None:
        """Begin grading, with whatever the database says is still owed."""

    def enqueue(self, session: Session, tickets: Sequence[Ticket]) -> None:
        """Called in the transaction that stores the jobs; they must run only if it commits.

        For a job that someone awaits, the transaction holds `user:ID`.
        """

    def position(self, session: Session, ticket: Ticket) -> int:
        """0 while the job runs, else about where it stands in line, from 1."""

    def can_grade(self) -> bool:
        """Whether this process, or any other, is ready to take jobs."""

    def close(self) -> None:
        """Stop grading. Unfinished jobs stay in the database."""


def background_slots(cores: int) -> int:
    """Background work leaves a core free, so that no rejudge makes a learner wait."""
    return max(1, cores - 1)


def add_jobs(
    session: Session,
    dispatcher: Dispatcher,
    kind: JobKind,
    subjects: Sequence[tuple[int, int]],
    version_id: int | None = None,
) -> None:
    """`subjects` holds the id of each submission or practice run, with its user's."""
    shared = {"kind": kind, "version_id": version_id, "queued_at": clock.now()}
    rows = [{"subject_id": subject, "user_id": user, **shared} for subject, user in subjects]
    added = session.connection().execute(_ADD, rows)
    dispatcher.enqueue(session, [Ticket(*row) for row in added])
