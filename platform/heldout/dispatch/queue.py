"""What the services need from a dispatcher, embedded or distributed."""

from collections.abc import Sequence
from typing import Protocol

from sqlmodel import Session

from heldout.records.tables import QueuedJob

CLOSE_SECONDS = 3.0  # that a running job is given to finish
RETRY_SECONDS = 3.0  # until a job that could not be finished is tried again


class Dispatcher(Protocol):
    def lead(self) -> None:
        """A server's first call: from now on, only its software may grade for the site."""

    def start(self) -> None:
        """Begin grading, with whatever the database says is still owed."""

    def enqueue(self, session: Session, jobs: Sequence[QueuedJob]) -> None:
        """Called in the transaction that stores the jobs; they must run only if it commits.

        For a job that someone awaits, the transaction holds `user:ID`.
        """

    def position(self, session: Session, job: QueuedJob) -> int:
        """0 while the job runs, else about where it stands in line, from 1."""

    def can_grade(self) -> bool:
        """Whether this process, or any other, is ready to take jobs."""

    def close(self) -> None:
        """Stop grading. Unfinished jobs stay in the database."""


def background_slots(cores: int) -> int:
    """Background work leaves a core free, so that no rejudge makes a learner wait."""
    return max(1, cores - 1)


def add_jobs(session: Session, dispatcher: Dispatcher, *jobs: QueuedJob) -> None:
    session.add_all(jobs)
    session.flush()
    dispatcher.enqueue(session, jobs)
