"""How connections are made. None starts a transaction by itself: `Database.write` does."""

import select
import sqlite3
import time
from typing import Any

from sqlalchemy import URL, Engine, create_engine, event
from sqlalchemy.exc import DisconnectionError, OperationalError

BUSY_SECONDS = 30
QUEUE_SCHEMA = "heldout_queue"  # Procrastinate's tables
# Each side notices within 20 s that the other's machine has gone; the server then frees its locks.
CONNECTION_DEFAULTS = {
    "application_name": "heldout",
    "client_encoding": "utf8",
    "connect_timeout": "10",
    "keepalives_idle": "10",
    "keepalives_interval": "5",
    "keepalives_count": "2",
    "tcp_user_timeout": "20000",
}
SESSION_SETTINGS = f"""
    SET tcp_keepalives_idle = 10; SET tcp_keepalives_interval = 5; SET tcp_keepalives_count = 2;
    SET tcp_user_timeout = 20000;
    SET timezone = 'UTC';
    SET default_transaction_isolation = 'read committed';
    SELECT set_config('search_path', current_setting('search_path') || ',{QUEUE_SCHEMA}', false)
"""
POSTGRESQL_DISK_FULL = "53100"


def sqlite_engine(url: URL) -> Engine:
    engine = create_engine(
        url,
        connect_args={"isolation_level": None, "timeout": BUSY_SECONDS},
        pool_size=8,
        max_overflow=-1,
        hide_parameters=True,  # errors are logged, and parameters hold code and hashes
    )

    @event.listens_for(engine, "connect")
    def configure(connection: sqlite3.Connection, _: object) -> None:
        _use_write_ahead_log(connection)
        connection.execute("PRAGMA journal_size_limit = 67108864")  # shrink after a large write
        connection.execute("PRAGMA synchronous = FULL")  # a commit survives a power cut
        connection.execute("PRAGMA foreign_keys = ON")

    return engine


def _use_write_ahead_log(connection: sqlite3.Connection) -> None:
    """When two processes open a new file together, SQLite refuses one here without waiting."""
    deadline = time.monotonic() + BUSY_SECONDS
    while True:
        try:
            connection.execute("PRAGMA journal_mode = WAL")
            return
        except sqlite3.OperationalError as error:
            if error.sqlite_errorcode != sqlite3.SQLITE_BUSY or time.monotonic() > deadline:
                raise
            time.sleep(0.01)


def postgresql_engine(url: URL) -> Engine:
    from psycopg.types.json import JsonbDumper

    engine = create_engine(
        url.set(query=CONNECTION_DEFAULTS | dict(url.query)),
        connect_args={"autocommit": True},
        pool_size=12,
        max_overflow=8,
        pool_use_lifo=True,
        use_native_hstore=False,
        hide_parameters=True,
    )

    @event.listens_for(engine, "connect")
    def configure(connection: Any, _: object) -> None:
        connection.execute(SESSION_SETTINGS)
        connection.adapters.register_dumper(dict, JsonbDumper)  # a queued job's arguments

    @event.listens_for(engine, "checkout")
    def replace_if_closed(connection: Any, *_: object) -> None:
        """An idle connection has input only if the server has hung up. This costs no ping."""
        poller = select.poll()
        poller.register(connection, select.POLLIN)
        if poller.poll(0):
            raise DisconnectionError

    return engine


def describe_failure(error: OperationalError) -> str:
    """For anyone who uses the site, so it names no host or account."""
    cause = error.orig
    code = getattr(cause, "sqlite_errorname", None) or getattr(cause, "sqlstate", None)
    if code in ("SQLITE_FULL", POSTGRESQL_DISK_FULL):
        return "The site's disk is full, so this was not stored. Tell whoever runs the site."
    if code and code.startswith("SQLITE_IOERR"):
        return "The site's disk is full or failing. Tell whoever runs the site."
    detail = str(cause).splitlines()[0] if code else "it does not answer"
    return f"The database cannot be used just now: {detail}. Try again shortly."
