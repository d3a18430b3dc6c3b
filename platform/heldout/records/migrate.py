"""Brings a database to this release's schema."""

from pathlib import Path

from sqlalchemy import Connection, Engine, inspect

from heldout.errors import UnavailableError

MIGRATIONS = Path(__file__).with_name("migrations")


def known_revisions() -> list[str]:
    """Oldest first. A migration's file name starts with its revision."""
    return sorted(path.name[:4] for path in (MIGRATIONS / "versions").glob("[0-9]*.py"))


def current_revision(connection: Connection) -> str | None:
    if not inspect(connection).has_table("alembic_version"):
        return None
    return connection.exec_driver_sql("SELECT version_num FROM alembic_version").scalar()


def require_known(revision: str | None, what: str = "This database") -> None:
    if revision is not None and revision not in known_revisions():
        raise UnavailableError(f"{what} is from a newer Heldout. Upgrade Heldout.")


def migrate(engine: Engine, target: str | None = None) -> None:
    """All pending migrations in one transaction: a failure leaves the database as it was."""
    target = target or known_revisions()[-1]
    with engine.connect() as connection:
        current = current_revision(connection)
        if current == target:
            return
        require_known(current)
        if connection.dialect.name == "sqlite":
            # SQLite alters a table by copying it, which foreign keys would refuse.
            connection.detach()
            connection.exec_driver_sql("PRAGMA foreign_keys = OFF")
            connection.exec_driver_sql("BEGIN IMMEDIATE")
        else:
            _require_unicode(connection)
            connection.exec_driver_sql("BEGIN")
            connection.exec_driver_sql("SELECT pg_advisory_xact_lock(0)")
        _upgrade(connection, target)
        connection.commit()


def _require_unicode(connection: Connection) -> None:
    encoding = connection.exec_driver_sql("SHOW server_encoding").scalar()
    if encoding != "UTF8":
        raise UnavailableError(
            f"The database's encoding is {encoding}. Create it with `createdb --encoding UTF8`."
        )


def _upgrade(connection: Connection, target: str) -> None:
    from alembic import command  # slow to import, and most starts need no migration
    from alembic.config import Config

    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", str(MIGRATIONS).replace("%", "%%"))
    command.upgrade(config, target)
