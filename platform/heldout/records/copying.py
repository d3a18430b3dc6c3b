"""Copies every table from one database to another of the same schema, SQLite or PostgreSQL."""

import time
from collections.abc import Sequence
from typing import Any

from sqlalchemy import Connection, LargeBinary, MetaData, Table, event, text
from sqlalchemy.exc import OperationalError

BATCH = 500
LOCK_NOT_AVAILABLE = "55P03"


def tables_of(sqlite: Connection) -> list[Table]:
    """Read from the file, whose revision may be older than the models. Parents come first."""
    metadata = MetaData()

    @event.listens_for(metadata, "column_reflect")
    def make_portable(_: object, __: object, column: dict[str, Any]) -> None:
        column["type"] = column["type"].as_generic()

    metadata.reflect(sqlite, only=lambda name, _: name != "alembic_version")
    return metadata.sorted_tables


def lock_tables(connection: Connection, tables: Sequence[Table]) -> None:
    """Keep other writers out until the transaction ends. On SQLite they are out already."""
    if connection.dialect.name != "postgresql":
        return
    names = ", ".join(_quoted(connection, table) for table in tables)
    while True:
        try:
            with connection.begin_nested():
                # Backing off sooner than a deadlock is detected makes nobody its victim.
                connection.exec_driver_sql("SET LOCAL lock_timeout = '200ms'")
                connection.exec_driver_sql(f"LOCK TABLE {names} IN EXCLUSIVE MODE")
                connection.exec_driver_sql("SET LOCAL lock_timeout = DEFAULT")
            return
        except OperationalError as error:
            if getattr(error.orig, "sqlstate", None) != LOCK_NOT_AVAILABLE:
                raise
            time.sleep(0.05)


def copy_rows(source: Connection, target: Connection, tables: Sequence[Table]) -> None:
    """Times pass without a zone: SQLite holds UTC, and PostgreSQL's sessions are set to it."""
    for table in tables:
        huge = any(isinstance(column.type, LargeBinary) for column in table.columns)
        rows = table.select().order_by(*table.primary_key)
        with source.execute(rows.execution_options(yield_per=1 if huge else BATCH)) as result:
            for batch in result.mappings().partitions():
                target.execute(table.insert(), [dict(row) for row in batch])
        if target.dialect.name == "postgresql":
            _advance_sequence(target, table)
            target.exec_driver_sql(f"ANALYZE {_quoted(target, table)}")


def _advance_sequence(target: Connection, table: Table) -> None:
    """Never backwards: an id that a running process remembers must not be given out again."""
    if "id" in table.columns:
        name = _quoted(target, table)
        advance = f"""
            SELECT setval(sequence, GREATEST(nextval(sequence), (SELECT max(id) FROM {name})))
            FROM pg_get_serial_sequence(:name, 'id') AS sequence
        """
        target.execute(text(advance), {"name": name})


def _quoted(connection: Connection, table: Table) -> str:
    return connection.dialect.identifier_preparer.format_table(table)
