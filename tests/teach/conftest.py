import threading

import pytest

from heldout.dispatch import work
from support.folders import write_line_challenge


@pytest.fixture
def line(tmp_path):
    """The folder of the challenge `line`, which holds scores over 0.99. Ask before `live`."""
    return write_line_challenge(tmp_path / "challenges" / "line", ceiling=0.99)


@pytest.fixture
def teacher(live):
    return live.instructor()


@pytest.fixture
def gate(live, monkeypatch):
    """Open at first. While it is cleared, grading waits."""
    gate, grade = threading.Event(), work.grade
    monkeypatch.setattr(work, "grade", lambda *given: gate.wait(120) and grade(*given))
    gate.set()
    yield gate
    gate.set()
