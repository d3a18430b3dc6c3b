"""Grades through PostgreSQL, in this process and in workers on any machine."""

import threading
from collections.abc import Sequence
from typing import TYPE_CHECKING

from sqlmodel import Session

from heldout.dispatch.environment import declare_environment
from heldout.dispatch.fairness import Ticket
from heldout.dispatch.shared_queue import JOBS_CHANNEL, SharedQueue, install_schema
from heldout.dispatch.work import Grader
from heldout.dispatch.worker import Worker
from heldout.records.database import NEWS_CHANNEL, Database
from heldout.records.library import Library
from heldout.records.listener import listen

if TYPE_CHECKING:
    from heldout_sandbox.supervisor import Sandbox


class DistributedDispatcher:
    def __init__(
        self,
        database: Database,
        library: Library,
        sandbox: "Sandbox",
        *,
        serves: bool,
        grades: bool,
    ) -> None:
        self._database = database
        self._worker = Worker(Grader(database, library, sandbox, self)) if grades else None
        self._channels = {NEWS_CHANNEL: database.hear} if serves else {}
        if self._worker:
            self._channels[JOBS_CHANNEL] = self._worker.wake
        self._stopped = threading.Event()

    def lead(self) -> None:
        with self._database.write() as session:
            changed = declare_environment(session)
            install_schema(session)
            if changed:
                SharedQueue(session).dismiss_workers()

    def start(self) -> None:
        if self._worker:
            self._worker.start()
        arguments = (self._database.engine, self._channels, self._catch_up, self._stopped)
        threading.Thread(target=listen, args=arguments, name="listener", daemon=True).start()

    def _catch_up(self) -> None:
        self._database.news.wake_everyone()
        if self._worker:
            self._worker.wake_all()

    def enqueue(self, session: Session, tickets: Sequence[Ticket]) -> None:
        queue = SharedQueue(session)
        queue.add(ticket for ticket in tickets if not ticket.awaited)
        for user_id in {ticket.user_id for ticket in tickets if ticket.awaited}:
            queue.add_next_of(user_id)

    def position(self, session: Session, ticket: Ticket) -> int:
        return SharedQueue(session).position(ticket)

    def can_grade(self) -> bool:
        with self._database.read() as session:
            return SharedQueue(session).has_workers()

    def close(self) -> None:
        self._stopped.set()
        if self._worker:
            self._worker.close()
