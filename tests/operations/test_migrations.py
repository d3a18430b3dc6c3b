import importlib
import pkgutil
import shutil
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from datetime import datetime

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from sqlalchemy import MetaData, inspect
from sqlmodel import SQLModel

from heldout import records
from heldout.errors import UnavailableError
from heldout.records import migrate as migrations
from heldout.records.database import Database, database_url, open_database
from heldout.records.migrate import current_revision, known_revisions, migrate
from heldout.settings import Settings
from support.processes import installed

for module in pkgutil.iter_modules(records.__path__):
    if module.name.endswith("tables"):
        importlib.import_module(f"heldout.records.{module.name}")

SAMPLES = {int: 1, bool: True, float: 0.1, str: "é", bytes: b"\0", datetime: datetime(2030, 1, 2)}


@pytest.fixture(params=["sqlite", "postgresql"])
def empty(request, tmp_path):
    """The settings of a database with no tables."""
    if request.param == "sqlite":
        yield Settings(data=tmp_path / "data")
    else:
        with request.getfixturevalue("postgresql").database() as url:
            yield Settings(database_url=url)


@pytest.fixture
def engine(empty):
    with closing(Database(database_url(empty))) as database:
        yield database.engine


def tables(connection):
    metadata = MetaData()
    metadata.reflect(connection, only=lambda name, _: name != "alembic_version")
    return metadata.sorted_tables


def test_the_migrations_produce_the_models_schema(engine):
    migrate(engine)
    with engine.connect() as connection:
        context = MigrationContext.configure(connection, opts={"compare_type": True})
        assert compare_metadata(context, SQLModel.metadata) == []
        for table in SQLModel.metadata.sorted_tables:
            key = inspect(connection).get_pk_constraint(table.name)["constrained_columns"]
            assert key == table.primary_key.columns.keys()
            if engine.name == "sqlite":  # a migration that copies a table can lose this
                made = "SELECT sql FROM sqlite_master WHERE name = ?"
                text = connection.exec_driver_sql(made, (table.name,)).scalar()
                assert ("AUTOINCREMENT" in text) == table.dialect_options["sqlite"]["autoincrement"]


@pytest.mark.parametrize("revision", known_revisions())
def test_upgrading_from_any_revision_keeps_every_row(engine, revision):
    migrate(engine, revision)
    with engine.connect() as connection:
        old = tables(connection)
        for table in old:
            row = {column.name: SAMPLES[column.type.python_type] for column in table.columns}
            connection.execute(table.insert(), row)
        before = [connection.execute(table.select()).all() for table in old]
    migrate(engine)
    with engine.connect() as connection:
        assert current_revision(connection) == known_revisions()[-1]
        assert all(before) and [connection.execute(table.select()).all() for table in old] == before


def test_a_migration_that_fails_changes_nothing(engine, tmp_path, monkeypatch):
    migrate(engine)
    last = known_revisions()[-1]
    copy = shutil.copytree(migrations.MIGRATIONS, tmp_path / "migrations")
    monkeypatch.setattr(migrations, "MIGRATIONS", copy)
    for revision, earlier, step in (
        ("9998", last, "op.drop_table('tally')"),
        ("9999", "9998", "1 / 0"),
    ):
        (copy / "versions" / f"{revision}_step.py").write_text(
            f"from alembic import op\nrevision, down_revision = {revision!r}, {earlier!r}\n"
            f"def upgrade():\n    {step}\n"
        )
    with pytest.raises(ZeroDivisionError):
        migrate(engine)
    with engine.connect() as connection:
        assert current_revision(connection) == last and inspect(connection).has_table("tally")


def test_a_database_from_a_newer_release_is_refused(engine, empty):
    migrate(engine)
    with engine.connect() as connection:
        connection.exec_driver_sql("UPDATE alembic_version SET version_num = '9999'")
    with pytest.raises(UnavailableError, match="newer Heldout"):
        open_database(empty)


def test_processes_that_start_together_migrate_once(empty, tmp_path):
    with installed(tmp_path, empty.database_url) as site, ThreadPoolExecutor(3) as threads:
        done = list(threads.map(lambda name: site.run("user", "add", name), "abc"))
    assert [(each.returncode, each.stderr) for each in done] == [(0, "")] * 3


def test_a_postgresql_database_that_cannot_hold_all_text_is_refused(postgresql):
    name = postgresql.create("template0 ENCODING 'LATIN1' LOCALE 'C'")
    with pytest.raises(UnavailableError, match="encoding is LATIN1"):
        open_database(Settings(database_url=postgresql.url(name)))
