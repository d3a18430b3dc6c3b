"""Connections and transactions, on SQLite or PostgreSQL."""

import sqlite3
import threading
import zlib
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from pathlib import Path
from typing import Any

from sqlalchemy import URL, Engine, create_engine, event, func, make_url, select
from sqlalchemy.exc import ArgumentError, DBAPIError, OperationalError
from sqlmodel import Session

from heldout.errors import InvalidError, UnavailableError
from heldout.records.migrate import migrate
from heldout.records.news import News
from heldout.settings import Settings

SQLITE_FILE = "heldout.db"


class Database:
    def __init__(self, url: URL) -> None:
        self.is_sqlite = url.get_backend_name() == "sqlite"
        self.engine = _sqlite_engine(url) if self.is_sqlite else _postgresql_engine(url)
        self.news = News()
        # SQLite has one writer. Queueing here is prompt; its own busy handler sleeps and polls.
        self._writer: AbstractContextManager[Any] = (
            threading.Lock() if self.is_sqlite else nullcontext()
        )

    @contextmanager
    def read(self) -> Iterator[Session]:
        try:
            with Session(self.engine, expire_on_commit=False) as session:
                yield session
        except OperationalError as error:
            raise _unavailable(error) from error

    @contextmanager
    def write(self) -> Iterator[Session]:
        """One transaction, on disk when the block ends."""
        with self._writer, self.read() as session:
            if self.is_sqlite:
                session.connection().exec_driver_sql("BEGIN IMMEDIATE")
            yield session
            session.commit()
        for action in session.info.get("after_commit", ()):
            action()
        self.news.deliver(session.info.get("topics", ()))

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


def open_database(settings: Settings) -> Database:
    """The site's database, created or migrated as needed."""
    database = Database(database_url(settings))
    try:
        migrate(database.engine)
    except DBAPIError as error:
        database.close()
        raise _unavailable(error) from error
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
    except OSError as error:
        raise UnavailableError(
            f"Cannot write to the data folder {data}: {error.strerror}. Choose one with --data."
        ) from error
    return data.resolve() / name


def _unavailable(error: DBAPIError) -> UnavailableError:
    cause = str(error.orig).strip().splitlines()[0]
    return UnavailableError(f"The database cannot be used just now: {cause}.")


def _sqlite_engine(url: URL) -> Engine:
    engine = create_engine(
        url, connect_args={"isolation_level": None, "timeout": 30}, pool_size=8, max_overflow=-1
    )

    @event.listens_for(engine, "connect")
    def configure(connection: sqlite3.Connection, _: object) -> None:
        connection.execute("PRAGMA journal_mode = WAL")
        connection.execute("PRAGMA synchronous = FULL")  # a commit survives a power cut
        connection.execute("PRAGMA foreign_keys = ON")

    return engine


def _postgresql_engine(url: URL) -> Engine:
    return create_engine(url, pool_size=8, max_overflow=12, pool_pre_ping=True)
