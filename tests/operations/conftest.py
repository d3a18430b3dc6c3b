import pytest

from support.folders import write_line_challenge
from support.processes import installed


@pytest.fixture
def installation(tmp_path, database_url):
    with installed(tmp_path / "installed", database_url) as site:
        yield site


@pytest.fixture
def line(tmp_path):
    """The folder of a challenge that `live` and `start_site` will serve."""
    return write_line_challenge(tmp_path / "challenges" / "line")
