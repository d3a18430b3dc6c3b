import pytest

from support.courses import Calendar, Class, write_exam


@pytest.fixture
def calendar(monkeypatch):
    """Starts inside the assignments' default dates."""
    calendar = Calendar(monkeypatch)
    calendar.at("2027-03-05T12:00:00")
    return calendar


@pytest.fixture
def exam(tmp_path):
    return write_exam(tmp_path / "challenges" / "exam")


@pytest.fixture
def course(calendar, exam, live):
    return Class(live, live.instructor())
