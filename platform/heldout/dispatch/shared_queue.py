"""The queue that servers and workers share: Procrastinate's, used inside our own transactions.

It holds hints only. `queued_job` says what is owed, so a hint may be lost or doubled.

Procrastinate takes jobs first come, first served. Only a user's oldest job is put there, and the
next goes to the back when that one is done, which makes users take turns.
"""

from collections.abc import Coroutine, Iterable
from contextlib import suppress
from datetime import timedelta
from importlib.metadata import version
from typing import Any, TypeVar

import structlog
from procrastinate.connector import BaseConnector
from procrastinate.jobs import Job, Status
from procrastinate.manager import JobManager, get_channel_for_queues
from procrastinate.schema import SchemaManager
from sqlalchemy import text
from sqlalchemy.exc import ProgrammingError
from sqlmodel import Session

from heldout.dispatch.fairness import Ticket
from heldout.records.database import Database, hold
from heldout.records.engines import QUEUE_SCHEMA
from heldout.records.tables import JobKind

AWAITED, BACKGROUND = "awaited", "background"
PRIORITIES: dict[str, int] = {JobKind.FINAL: -1, JobKind.REJUDGE: -2}
(JOBS_CHANNEL,) = get_channel_for_queues()
STALLED_SECONDS = 10  # without a heartbeat

Result = TypeVar("Result")

log = structlog.get_logger()

_IS_AWAITED = "kind IN ('submit', 'practice')"
# Two tests, because each has an index of its own.
_HAS_NO_HINT = " AND ".join(
    f"""NOT EXISTS (SELECT FROM procrastinate_jobs
        WHERE status = '{status}' AND queueing_lock = owed.id::text)"""
    for status in ("todo", "doing")
)
_NEXT_OF_USER = text(f"""
    SELECT * FROM (
        SELECT id, user_id, kind FROM queued_job
        WHERE user_id = :user AND {_IS_AWAITED} ORDER BY id LIMIT 1
    ) AS owed WHERE {_HAS_NO_HINT}
""")
_USERS_WITHOUT_HINT = text(f"""
    SELECT user_id FROM (
        SELECT user_id, min(id) AS id FROM queued_job WHERE {_IS_AWAITED} GROUP BY user_id
    ) AS owed WHERE {_HAS_NO_HINT} ORDER BY id
""")
_BACKGROUND_WITHOUT_HINT = text(f"""
    SELECT id, user_id, kind FROM queued_job AS owed
    WHERE NOT {_IS_AWAITED} AND {_HAS_NO_HINT} ORDER BY id
""")
_POSITION = text(f"""
    WITH line AS (
        SELECT id, status, queueing_lock = CAST(:hint AS text) AS mine
        FROM procrastinate_jobs WHERE queue_name = '{AWAITED}'
    )
    SELECT CASE WHEN EXISTS (SELECT FROM line WHERE mine AND status = 'doing') THEN 0 ELSE GREATEST(
        1,
        (SELECT count(*) FROM line
            WHERE status = 'todo' AND id <= ALL (SELECT id FROM line WHERE mine))
        + (SELECT count(*) FROM queued_job WHERE user_id = :user AND id < :job AND {_IS_AWAITED})
    ) END
""")


class _SessionConnector(BaseConnector):
    """Runs Procrastinate's queries on a session of ours. Its coroutines never suspend."""

    def __init__(self, session: Session) -> None:
        self._session = session

    def get_sync_connector(self) -> BaseConnector:
        return self

    def execute_query_all(self, query: str, **arguments: Any) -> list[dict[str, Any]]:
        result = self._session.connection().exec_driver_sql(query, arguments)
        return [dict(row) for row in result.mappings()]

    async def execute_query_all_async(self, query: str, **arguments: Any) -> list[dict[str, Any]]:
        return self.execute_query_all(query, **arguments)

    async def execute_query_one_async(self, query: str, **arguments: Any) -> dict[str, Any]:
        return self.execute_query_all(query, **arguments)[0]

    async def execute_query_async(self, query: str, **arguments: Any) -> None:
        self.execute_query_all(query, **arguments)


def _now(call: Coroutine[Any, Any, Result]) -> Result:
    try:
        call.send(None)
    except StopIteration as done:
        result: Result = done.value
        return result
    raise RuntimeError("Procrastinate waited for something other than a query.")


class SharedQueue:
    def __init__(self, session: Session) -> None:
        self._session = session
        self._manager = JobManager(_SessionConnector(session))

    def _execute(self, query: Any, **values: Any) -> Any:
        return self._session.connection().execute(query, values)

    def add(self, tickets: Iterable[Ticket]) -> None:
        if jobs := [_job(ticket) for ticket in tickets]:
            self._manager.batch_defer_jobs(jobs)

    def add_next_of(self, user_id: int) -> None:
        """The transaction must hold `user:ID`."""
        self.add(Ticket(*row) for row in self._execute(_NEXT_OF_USER, user=user_id))

    def take(self, worker_id: int, queues: list[str]) -> Job | None:
        return _now(self._manager.fetch_job(queues, worker_id))

    def remove(self, job: Job) -> None:
        _now(self._manager.finish_job(job, Status.SUCCEEDED, delete_job=True))

    def retry(self, job: Job, seconds: float) -> None:
        now = self._execute(text("SELECT now()")).scalar_one()  # our own clock may differ
        _now(self._manager.retry_job(job, retry_at=now + timedelta(seconds=seconds)))

    def position(self, ticket: Ticket) -> int:
        values = {"job": ticket.job_id, "hint": str(ticket.job_id), "user": ticket.user_id}
        return int(self._execute(_POSITION, **values).scalar_one())

    def register(self) -> int:
        return _now(self._manager.register_worker())

    def unregister(self, worker_id: int) -> None:
        """Its running jobs count as stalled from now on."""
        _now(self._manager.unregister_worker(worker_id))

    def beat(self, worker_id: int) -> bool:
        """Whether the worker is still registered."""
        _now(self._manager.update_heartbeat(worker_id))
        registered = text("SELECT count(*) FROM procrastinate_workers WHERE id = :id")
        return bool(self._execute(registered, id=worker_id).scalar_one())

    def dismiss_workers(self) -> None:
        """Each must register again before it can take a job."""
        self._execute(text("DELETE FROM procrastinate_workers"))

    def has_workers(self) -> bool:
        recent = text("""
            SELECT count(*) FROM procrastinate_workers
            WHERE last_heartbeat > now() - make_interval(secs => :seconds)
        """)
        return bool(self._execute(recent, seconds=STALLED_SECONDS).scalar_one())

    def stalled(self) -> list[Job]:
        _now(self._manager.prune_stalled_workers(STALLED_SECONDS))
        return list(_now(self._manager.get_stalled_jobs(seconds_since_heartbeat=STALLED_SECONDS)))


def ticket_of(job: Job) -> Ticket:
    arguments: dict[str, Any] = job.task_kwargs
    return Ticket(**arguments)


def _job(ticket: Ticket) -> Job:
    return Job(
        task_name="grade",
        task_kwargs=vars(ticket),
        queue=AWAITED if ticket.awaited else BACKGROUND,
        priority=PRIORITIES.get(ticket.kind, 0),
        lock=None,
        queueing_lock=str(ticket.job_id),
    )


def hand_over(database: Database, job: Job) -> None:
    """The job is done, and it is the turn of its user's next."""
    ticket = ticket_of(job)
    # Procrastinate raises when another worker has removed it, having handed over too.
    with suppress(ProgrammingError), database.write() as session:
        queue = SharedQueue(session)
        queue.remove(job)
        if ticket.awaited:
            hold(session, f"user:{ticket.user_id}")
            queue.add_next_of(ticket.user_id)


def put_back(database: Database, job: Job, seconds: float = 0) -> None:
    """It keeps its place in line."""
    # Procrastinate raises when another worker has put it back or removed it.
    with suppress(ProgrammingError), database.read() as session:
        SharedQueue(session).retry(job, seconds)


def put_back_stalled(database: Database) -> None:
    with database.read() as session:
        stalled = SharedQueue(session).stalled()
    for job in stalled:
        put_back(database, job)
        log.warning("took a job back from a worker that is gone", job=ticket_of(job).job_id)


def add_missing_hints(database: Database) -> None:
    """For jobs that came with a restore, or were owed when the schema was replaced."""
    with database.write() as session:
        hold(session, "missing hints")
        connection = session.connection()
        users = connection.execute(_USERS_WITHOUT_HINT).scalars().all()
        SharedQueue(session).add(
            Ticket(*row) for row in connection.execute(_BACKGROUND_WITHOUT_HINT)
        )
    for user_id in users:
        with database.write() as session:
            hold(session, f"user:{user_id}")
            SharedQueue(session).add_next_of(user_id)


def install_schema(session: Session) -> None:
    """Another version's is replaced whole: it holds only hints, so it needs no migration."""
    hold(session, "queue schema")
    connection, wanted = session.connection(), version("procrastinate")
    comment = f"SELECT obj_description(to_regnamespace('{QUEUE_SCHEMA}'), 'pg_namespace')"
    if connection.exec_driver_sql(comment).scalar() != wanted:
        script = f"""
            DROP SCHEMA IF EXISTS {QUEUE_SCHEMA} CASCADE;
            CREATE SCHEMA {QUEUE_SCHEMA};
            COMMENT ON SCHEMA {QUEUE_SCHEMA} IS '{wanted}';
            SET LOCAL search_path = {QUEUE_SCHEMA};
            {SchemaManager.get_schema()}
        """
        path = connection.exec_driver_sql("SHOW search_path").scalar_one()
        connection.exec_driver_sql(script, execution_options={"no_parameters": True})
        connection.execute(text("SELECT set_config('search_path', :path, true)"), {"path": path})
