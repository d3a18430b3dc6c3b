"""Fixtures: the database that a test's site uses.

It is SQLite, unless the test or its module is marked `both_databases` or `postgresql_only`.
"""

import pytest

MARKERS = {"both_databases": ["sqlite", "postgresql"], "postgresql_only": ["postgresql"]}


def pytest_configure(config):
    for marker, databases in MARKERS.items():
        config.addinivalue_line("markers", f"{marker}: run on {' and on '.join(databases)}")


def pytest_generate_tests(metafunc):
    nearest = next((m.name for m in metafunc.definition.iter_markers() if m.name in MARKERS), None)
    if nearest and "database_url" in metafunc.fixturenames:
        metafunc.parametrize("database_url", MARKERS[nearest], indirect=True)


@pytest.fixture(scope="session")
def postgresql():
    """This process's cluster."""
    from support.postgresql import binaries, running_cluster

    if binaries() is None:
        pytest.skip("PostgreSQL is not installed")
    with running_cluster() as cluster:
        yield cluster


@pytest.fixture(scope="session")
def migrated_template(postgresql):
    from heldout.records.database import open_database
    from heldout.settings import Settings

    name = postgresql.create()
    open_database(Settings(database_url=postgresql.url(name))).close()
    return name


@pytest.fixture
def database_url(request):
    """None is SQLite in the site's data folder."""
    if getattr(request, "param", "sqlite") == "sqlite":
        yield None
        return
    template = request.getfixturevalue("migrated_template")
    with request.getfixturevalue("postgresql").database(template) as url:
        yield url
