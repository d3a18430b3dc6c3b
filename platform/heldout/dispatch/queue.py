"""What the services need from a dispatcher, embedded or distributed."""

from collections.abc import Sequence
from typing import Protocol

from sqlmodel import Session

from heldout.records.tables import QueuedJob


class Dispatcher(Protocol):
    def start(self) -> None:
        """Begin grading, with whatever the database says is still owed."""

    def enqueue(self, session: Session, jobs: Sequence[QueuedJob]) -> None:
        """Called in the transaction that stores the jobs; they must run only if it commits."""

    def position(self, session: Session, job: QueuedJob) -> int:
        """0 while the job runs, else about where it stands in line, from 1."""

    def close(self) -> None:
        """Stop grading. Unfinished jobs stay in the database."""


def add_jobs(session: Session, dispatcher: Dispatcher, *jobs: QueuedJob) -> None:
    session.add_all(jobs)
    session.flush()
    dispatcher.enqueue(session, jobs)
