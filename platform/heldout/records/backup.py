"""Backups: one gzipped SQLite file, whichever database the site has.

gzip's checksum shows damage. The file's own Alembic revision is the version of the format, so
an older backup is brought up to date by the ordinary migrations before it is copied in.
"""

import gzip
import os
import secrets
import shutil
import tempfile
import zlib
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path

from sqlalchemy import URL, Connection, Engine
from sqlalchemy.exc import DBAPIError
from sqlmodel import func, select, update

from heldout.errors import ConflictError, InvalidError, UnavailableError
from heldout.records.copying import copy_rows, lock_tables, tables_of
from heldout.records.database import SQLITE_FILE, Database, open_database
from heldout.records.migrate import current_revision, migrate, require_known
from heldout.records.tables import SiteValue, Submission, User, Version
from heldout.settings import Settings

RESTORE_MARK = "restore"


@dataclass(frozen=True)
class Contents:
    accounts: int
    submissions: int

    def __str__(self) -> str:
        counts = ((self.accounts, "account"), (self.submissions, "submission"))
        return " and ".join(f"{n:,} {noun}{'s' * (n != 1)}" for n, noun in counts)


def back_up(settings: Settings, file: Path, *, replace: bool) -> Contents:
    """The site at one instant. It is not held up, changed or migrated."""
    if file.exists() and not (replace and file.is_file()):
        raise ConflictError(f"{file} exists. Choose another name, or overwrite with --replace.")
    if settings.database_url is None and not (settings.data / SQLITE_FILE).exists():
        raise InvalidError(f"There is no site in {settings.data}. Name its folder with --data.")
    with (
        closing(open_database(settings, _require_site)) as site,
        _scratch(file.parent, f"write {file}") as folder,
    ):
        plain, packed = folder / "site.db", folder / "site.gz"
        with site.read() as session:
            take_snapshot = _snapshot_sqlite if site.is_sqlite else _snapshot_postgresql
            take_snapshot(session.connection(), plain)
        with closing(_sqlite(plain)) as copy, copy.read() as session:
            contents = _contents(session.connection())
        _pack(plain, packed)
        packed.replace(file)
        _flush(file.parent)
    return contents


def restore(settings: Settings, file: Path, *, replace: bool) -> Contents:
    """One transaction: servers see the old site or the new, and a failure changes nothing."""
    with _scratch(None, f"restore {file}") as folder:
        _unpack(file, folder / "site.db")
        with closing(_sqlite(folder / "site.db")) as backup:
            _bring_up_to_date(backup, file)
            with backup.read() as source, closing(open_database(settings)) as site:
                _overwrite(site, source.connection(), replace=replace)
                return _contents(source.connection())


def last_restore(database: Database) -> str | None:
    """Changes with each restore, so that running servers can notice."""
    with database.read() as session:
        return session.exec(select(SiteValue.value).where(SiteValue.name == RESTORE_MARK)).first()


def _overwrite(site: Database, source: Connection, *, replace: bool) -> None:
    tables = tables_of(source)
    with site.write() as session:
        target = session.connection()
        lock_tables(target, tables)
        if not replace and (present := _contents(target)).accounts:
            raise ConflictError(
                f"This site has {present}, which a restore would delete. If you mean that, "
                "back it up and add --replace."
            )
        for table in reversed(tables):
            target.execute(table.delete())
        copy_rows(source, target, tables)
        # Running servers cache a version by its id and revision.
        target.execute(update(Version).values(revision=secrets.randbelow(2**30)))
        session.merge(SiteValue(name=RESTORE_MARK, value=secrets.token_hex(8)))


def _require_site(engine: Engine) -> None:
    with engine.connect() as connection:
        revision = current_revision(connection)
    if revision is None:
        raise InvalidError("The database holds no site to back up.")
    require_known(revision)


def _snapshot_sqlite(source: Connection, plain: Path) -> None:
    source.exec_driver_sql("VACUUM INTO ?", (str(plain),))


def _snapshot_postgresql(source: Connection, plain: Path) -> None:
    source.exec_driver_sql("BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY")
    with closing(_sqlite(plain)) as copy:
        migrate(copy.engine, current_revision(source))
        with copy.write() as session:
            copy_rows(source, session.connection(), tables_of(session.connection()))


def _bring_up_to_date(backup: Database, file: Path) -> None:
    try:
        with backup.engine.connect() as connection:
            revision = current_revision(connection)
    except DBAPIError as error:
        raise _not_a_backup(file) from error
    if revision is None:
        raise _not_a_backup(file)
    require_known(revision, str(file))
    migrate(backup.engine)


def _contents(connection: Connection) -> Contents:
    counts = (select(func.count()).select_from(table) for table in (User, Submission))
    return Contents(*(connection.execute(count).scalar_one() for count in counts))


def _sqlite(path: Path) -> Database:
    return Database(URL.create("sqlite", database=str(path)))


@contextmanager
def _scratch(parent: Path | None, purpose: str) -> Iterator[Path]:
    """For its owner alone, since it holds hidden rows and password hashes."""
    try:
        with tempfile.TemporaryDirectory(prefix=".heldout-", dir=parent) as folder:
            yield Path(folder)
    except OSError as error:
        raise UnavailableError(f"Cannot {purpose}: {error.strerror}.") from error
    except DBAPIError as error:
        raise UnavailableError(f"Cannot {purpose}: {str(error.orig).splitlines()[0]}.") from error
    except UnavailableError as error:
        if not isinstance(error.__cause__, DBAPIError):
            raise
        cause = str(error.__cause__.orig).splitlines()[0]
        raise UnavailableError(f"Cannot {purpose}: {cause}.") from error


def _pack(plain: Path, packed: Path) -> None:
    packed.touch(mode=0o600)
    with plain.open("rb") as source, gzip.open(packed, "wb", compresslevel=1) as target:
        shutil.copyfileobj(source, target)
    _flush(packed)


def _unpack(packed: Path, plain: Path) -> None:
    try:
        with gzip.open(packed) as source, plain.open("wb") as target:
            shutil.copyfileobj(source, target)
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise _not_a_backup(packed) from error


def _flush(path: Path) -> None:
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)


def _not_a_backup(file: Path) -> InvalidError:
    return InvalidError(f"{file} is not a Heldout backup, or it is damaged. Nothing was changed.")
