"""Fixtures: the database that a test's site uses."""

import pytest


@pytest.fixture
def database_url():
    """None is SQLite in the site's data folder."""
    return
