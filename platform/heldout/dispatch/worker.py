"""Takes jobs from the shared queue and grades them, a thread to a core.

Procrastinate's own loop would end when PostgreSQL restarts, and can sleep through a notification.
"""

import itertools
import threading
import time
from contextlib import suppress
from queue import Full, Queue

import structlog
from procrastinate.jobs import Job
from sqlalchemy.exc import IntegrityError

from heldout.dispatch import shared_queue
from heldout.dispatch.environment import require_same_environment
from heldout.dispatch.queue import CLOSE_SECONDS, RETRY_SECONDS, background_slots
from heldout.dispatch.shared_queue import AWAITED, BACKGROUND, SharedQueue, ticket_of
from heldout.dispatch.work import Grader
from heldout.errors import HeldoutError

BEAT_SECONDS = 1.0
BEATS_BETWEEN_AUDITS = 10

log = structlog.get_logger()


class Worker:
    def __init__(self, grader: Grader) -> None:
        self._grader, self._database, self._sandbox = grader, grader.database, grader.sandbox
        cores = self._sandbox.cores
        self._id: int | None = None
        # After a failure we cannot know which jobs the queue believes that we have.
        self._in_doubt = False
        self._trouble = ""
        self._calls: Queue[None] = Queue(maxsize=cores)
        self._taking = threading.Lock()
        self._in_background: set[int | None] = set()
        self._stopped = threading.Event()
        self._threads = [
            threading.Thread(target=work, name="worker", daemon=True)
            for work in (*[self._work] * cores, self._keep)
        ]

    def start(self) -> None:
        """Raises ConflictError if this machine's packages are not the site's."""
        self._register()
        for thread in self._threads:
            thread.start()

    def wake(self, payload: str = "") -> None:
        """One idle thread looks for a job."""
        with suppress(Full):
            self._calls.put_nowait(None)

    def wake_all(self) -> None:
        for _ in range(self._calls.maxsize):
            self.wake()

    def close(self) -> None:
        self._stopped.set()
        self.wake_all()
        deadline = time.monotonic() + CLOSE_SECONDS
        for thread in filter(threading.Thread.is_alive, self._threads):
            thread.join(max(0.0, deadline - time.monotonic()))
        if self._id is not None:
            with suppress(HeldoutError), self._database.write() as session:
                SharedQueue(session).unregister(self._id)

    def _work(self) -> None:
        while not self._stopped.is_set():
            try:
                if job := self._take():
                    self._do(job)
                    continue
            except Exception as error:
                self._report(error)
                self._in_doubt = True
            self._calls.get()

    def _take(self) -> Job | None:
        with self._taking:
            if self._id is None or self._in_doubt or not self._sandbox.healthy:
                return None
            has_room = len(self._in_background) < background_slots(self._sandbox.cores)
            try:
                with self._database.read() as session:
                    job = SharedQueue(session).take(self._id, [AWAITED, *[BACKGROUND] * has_room])
            except IntegrityError:  # no longer registered, which the next beat finds
                return None
            if job and job.queue == BACKGROUND:
                self._in_background.add(job.id)
            return job

    def _do(self, job: Job) -> None:
        try:
            if self._grader.perform(ticket_of(job).job_id):
                shared_queue.hand_over(self._database, job)
            elif not self._stopped.is_set():
                shared_queue.put_back(self._database, job, RETRY_SECONDS)
        finally:
            self._in_background.discard(job.id)

    def _keep(self) -> None:
        """Shows that this worker lives, and takes back the jobs of those that do not."""
        for beat in itertools.count():
            try:
                if self._sandbox.healthy:  # or else others take over our jobs
                    self._beat()
                shared_queue.put_back_stalled(self._database)
                if beat % BEATS_BETWEEN_AUDITS == 0:
                    shared_queue.add_missing_hints(self._database)
                self._trouble = ""
            except Exception as error:
                self._report(error)
            self.wake()  # nothing announces a job that was put back
            if self._stopped.wait(BEAT_SECONDS):
                return

    def _beat(self) -> None:
        if self._id is not None and not self._in_doubt:
            with self._database.read() as session:
                if SharedQueue(session).beat(self._id):
                    return
        self._register()

    def _register(self) -> None:
        with self._taking:
            if self._id is not None:
                with self._database.write() as session:
                    SharedQueue(session).unregister(self._id)
            self._id, self._in_doubt = None, False
            with self._database.write() as session:
                require_same_environment(session)
                shared_queue.install_schema(session)
                worker_id = SharedQueue(session).register()
            self._id = worker_id
        self.wake_all()

    def _report(self, error: Exception) -> None:
        """Once, not at every beat."""
        if str(error) != self._trouble:
            self._trouble = str(error)
            known = isinstance(error, HeldoutError)
            log.warning("taking no jobs", cause=str(error), exc_info=not known)
