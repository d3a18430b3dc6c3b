"""Grades in threads of the server itself. The line in memory is a hint; the table is the truth."""

import threading
from collections.abc import Sequence
from typing import TYPE_CHECKING

import structlog
from sqlmodel import Session, col, func, select

from heldout.dispatch.fairness import FairLine, Ticket
from heldout.dispatch.queue import CLOSE_SECONDS, RETRY_SECONDS, background_slots
from heldout.dispatch.work import Grader
from heldout.records.database import Database, after_commit
from heldout.records.library import Library
from heldout.records.tables import QueuedJob

if TYPE_CHECKING:
    from heldout_sandbox.supervisor import Sandbox

log = structlog.get_logger()


class EmbeddedDispatcher:
    def __init__(self, database: Database, library: Library, sandbox: "Sandbox") -> None:
        self._database, self._sandbox = database, sandbox
        self._grader = Grader(database, library, sandbox, self)
        self._line = FairLine(background_slots(sandbox.cores))
        self._changed = threading.Condition()
        self._stopped = threading.Event()

    def lead(self) -> None:
        """There are no other graders to agree with."""

    def start(self) -> None:
        self._add_what_is_missing()
        # The sandbox limits running children; one more thread keeps them busy during commits.
        for work in (self._sweep, *[self._work] * (self._sandbox.cores + 1)):
            threading.Thread(target=work, name="dispatch", daemon=True).start()

    def enqueue(self, session: Session, tickets: Sequence[Ticket]) -> None:
        after_commit(session, lambda: self._add(tickets))

    def position(self, session: Session, ticket: Ticket) -> int:
        with self._changed:
            return self._line.position(ticket)

    def can_grade(self) -> bool:
        return self._sandbox.healthy and not self._stopped.is_set()

    def close(self) -> None:
        self._stopped.set()
        with self._changed:
            self._changed.notify_all()
            self._changed.wait_for(lambda: self._line.idle, CLOSE_SECONDS)

    def _add(self, tickets: Sequence[Ticket]) -> None:
        with self._changed:
            for ticket in tickets:
                self._line.add(ticket)
            self._changed.notify(len(tickets))

    def _work(self) -> None:
        while (ticket := self._next()) is not None:
            self._grader.perform(ticket.job_id)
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
        while not self._stopped.wait(RETRY_SECONDS):
            try:
                self._add_what_is_missing()
            except Exception:
                log.exception("could not read the queue; will try again")

    def _add_what_is_missing(self) -> None:
        """Jobs from before a restart or a restore, and those whose result could not be stored."""
        with self._database.read() as session:
            if session.exec(select(func.count(col(QueuedJob.id)))).one() > len(self._line):
                owed = select(QueuedJob.id, QueuedJob.user_id, QueuedJob.kind)
                self._add([Ticket(*row) for row in session.exec(owed.order_by(col(QueuedJob.id)))])
