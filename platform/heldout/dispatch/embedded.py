"""Grades in threads of the server itself. The line in memory is a hint; the table is the truth."""

import threading
from collections.abc import Sequence

import structlog
from sqlmodel import Session

from heldout.dispatch.fairness import FairLine, Ticket
from heldout.dispatch.work import Grader, InterruptedJobError, owed_jobs
from heldout.grading.runner import Runner
from heldout.records.database import Database, after_commit
from heldout.records.library import Library
from heldout.records.tables import AWAITED_KINDS, QueuedJob

SWEEP_SECONDS = 5.0
CLOSE_SECONDS = 2.0

log = structlog.get_logger()


class EmbeddedDispatcher:
    def __init__(self, database: Database, library: Library, runner: Runner, cores: int) -> None:
        self._database = database
        self._grader = Grader(database, library, runner, self)
        # Background work leaves a core free, so that no rejudge makes a learner wait.
        self._line = FairLine(background_slots=max(1, cores - 1))
        self._changed = threading.Condition()
        self._stopped = threading.Event()
        self._lost_work = threading.Event()
        # The sandbox limits running children; one more thread keeps them busy during commits.
        self._threads = [
            threading.Thread(target=work, name="dispatch", daemon=True)
            for work in (self._sweep, *[self._work] * (cores + 1))
        ]

    def start(self) -> None:
        self._add(owed_jobs(self._database))
        for thread in self._threads:
            thread.start()

    def enqueue(self, session: Session, jobs: Sequence[QueuedJob]) -> None:
        after_commit(session, lambda: self._add(jobs))

    def position(self, session: Session, job: QueuedJob) -> int:
        with self._changed:
            return self._line.position(_ticket(job))

    def close(self) -> None:
        self._grader.stopping = True
        self._stopped.set()
        with self._changed:
            self._changed.notify_all()
            self._changed.wait_for(lambda: self._line.idle, CLOSE_SECONDS)

    def _add(self, jobs: Sequence[QueuedJob]) -> None:
        with self._changed:
            for job in jobs:
                self._line.add(_ticket(job))
            self._changed.notify(len(jobs))

    def _work(self) -> None:
        while (ticket := self._next()) is not None:
            try:
                self._grader.perform(ticket.job_id)
            except InterruptedJobError:
                self._lost_work.set()
            except Exception:
                log.exception("could not store a result; will try again", job=ticket.job_id)
                self._lost_work.set()
            with self._changed:
                self._line.finish(ticket)
                self._changed.notify()

    def _next(self) -> Ticket | None:
        with self._changed:
            while not self._stopped.is_set():
                if (ticket := self._line.take()) is not None:
                    return ticket
                self._changed.wait()
        return None

    def _sweep(self) -> None:
        """Put back the jobs whose result could not be stored, as on a full disk."""
        while not self._stopped.wait(SWEEP_SECONDS):
            if self._lost_work.is_set():
                self._lost_work.clear()
                try:
                    self._add(owed_jobs(self._database))
                except Exception:
                    log.exception("could not read the queue; will try again")
                    self._lost_work.set()


def _ticket(job: QueuedJob) -> Ticket:
    return Ticket(job.id, job.user_id, awaited=job.kind in AWAITED_KINDS)
