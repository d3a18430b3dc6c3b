"""Transactions, on SQLite or PostgreSQL."""

import errno
import os
import secrets
import threading
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from pathlib import Path
from typing import Any

from sqlalchemy import URL, Engine, func, make_url, select
from sqlalchemy.exc import ArgumentError, DBAPIError, OperationalError
from sqlalchemy.exc import TimeoutError as PoolTimeoutError
from sqlmodel import Session

from heldout.errors import InvalidError, UnavailableError
from heldout.records.engines import describe_failure, postgresql_engine, sqlite_engine
from heldout.records.migrate import migrate
from heldout.records.news import News
from heldout.settings import Settings

SQLITE_FILE = "heldout.db"
NEWS_CHANNEL = "heldout_news"


class Database:
    def __init__(self, url: URL) -> None:
        self.is_sqlite = url.get_backend_name() == "sqlite"
        self.engine = sqlite_engine(url) if self.is_sqlite else postgresql_engine(url)
        self.news = News()
        self.last_write_failed = False
        self._signature = secrets.token_hex(8)
        # SQLite has one writer. Queueing here is prompt; its own busy handler sleeps and polls.
        self._writer: AbstractContextManager[Any] = (
            threading.Lock() if self.is_sqlite else nullcontext()
        )

    @contextmanager
    def read(self) -> Iterator[Session]:
        """No transaction: each statement sees what is committed when it starts."""
        try:
            with Session(self.engine, expire_on_commit=False) as session:
                yield session
        except OperationalError as error:
            raise UnavailableError(describe_failure(error)) from error
        except PoolTimeoutError as error:
            raise UnavailableError("The database is too busy. Try again shortly.") from error

    @contextmanager
    def write(self) -> Iterator[Session]:
        """One transaction, on disk when the block ends."""
        with self._writer, self.read() as session:
            try:
                session.connection().exec_driver_sql(
                    "BEGIN IMMEDIATE" if self.is_sqlite else "BEGIN"
                )
                yield session
                self._tell_other_processes(session, session.info.get("topics", ()))
                session.commit()
            except OperationalError:
                self.last_write_failed = True
                raise
        self.last_write_failed = False
        for action in session.info.get("after_commit", ()):
            action()
        self.news.deliver(session.info.get("topics", ()))

    def _tell_other_processes(self, session: Session, topics: Iterable[str]) -> None:
        if topics and not self.is_sqlite:
            session.connection().exec_driver_sql(
                "SELECT pg_notify(%s, unnest(%s::text[]))",
                (NEWS_CHANNEL, [f"{self._signature} {topic}" for topic in topics]),
            )

    def hear(self, payload: str) -> None:
        """Pass on what came over NEWS_CHANNEL. Our own news has been delivered already."""
        signature, _, topic = payload.partition(" ")
        if signature != self._signature:
            self.news.deliver([topic])

    def close(self) -> None:
        self.engine.dispose()


def after_commit(session: Session, action: Callable[[], None]) -> None:
    session.info.setdefault("after_commit", []).append(action)


def announce(session: Session, *topics: str) -> None:
    """Wake whoever waits on these topics, if the transaction commits."""
    session.info.setdefault("topics", set()).update(topics)


def hold(session: Session, name: str) -> None:
    """Until this transaction ends, keep out every other that holds the same name."""
    if session.get_bind().dialect.name == "postgresql":  # on SQLite every writer is alone
        session.connection().execute(select(func.pg_advisory_xact_lock(zlib.crc32(name.encode()))))


def open_database(settings: Settings, prepare: Callable[[Engine], None] = migrate) -> Database:
    """The site's database. `prepare` makes the first connection, and by default migrates."""
    database = Database(database_url(settings))
    try:
        prepare(database.engine)
    except DBAPIError as error:
        database.close()
        cause = " ".join(str(error.orig).strip().splitlines()[0].split())
        place = (
            "that HELDOUT_DATABASE_URL names" if settings.database_url else f"in {settings.data}"
        )
        raise UnavailableError(f"Cannot use the database {place}: {cause}.") from error
    except BaseException:
        database.close()
        raise
    return database


def database_url(settings: Settings) -> URL:
    if settings.database_url is None:
        return URL.create("sqlite", database=str(private_file(settings.data, SQLITE_FILE)))
    try:
        url = make_url(settings.database_url)
    except (ArgumentError, ValueError) as error:
        raise InvalidError("HELDOUT_DATABASE_URL is not a URL.") from error
    if url.get_backend_name() not in ("postgresql", "postgres"):
        raise InvalidError(
            "HELDOUT_DATABASE_URL must start with postgresql://. Unset, it is SQLite."
        )
    return url.set(drivername="postgresql+psycopg")


def private_file(data: Path, name: str) -> Path:
    """A file in the data folder, which holds hidden rows and so is for its owner alone."""
    try:
        data.mkdir(mode=0o700, parents=True, exist_ok=True)
        # Closing any descriptor of an open SQLite file would drop this process's locks on it.
        if not (data / name).exists():
            (data / name).touch(mode=0o600)
        if not all(os.access(path, os.W_OK) for path in (data, data / name)):
            raise PermissionError(errno.EACCES, os.strerror(errno.EACCES))
    except OSError as error:
        raise UnavailableError(
            f"Cannot write to the data folder {data}: {error.strerror}. Choose one with --data."
        ) from error
    return data.resolve() / name
