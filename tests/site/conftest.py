import pytest

from support.folders import write_line_challenge


@pytest.fixture
def line(tmp_path):
    """The folder of the challenge `line`. Ask for it before starting the site."""
    return write_line_challenge(tmp_path / "challenges" / "line")
