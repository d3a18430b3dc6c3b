import os

import pytest

from support.places import SHARED

os.environ["HELDOUT_SOURCES"] = str(SHARED / "data" / "sources")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    report = yield
    if report.skipped and os.environ.get("CI"):
        report.outcome = "failed"
        report.longrepr = f"A skipped test fails in CI: {report.longrepr}"
    return report


@pytest.fixture(scope="session")
def shared_data():
    """Other people's files, which are never committed."""
    if not (SHARED / "data").is_dir():
        pytest.skip("../shared is not there")
    return SHARED / "data"


@pytest.fixture(scope="session")
def sandbox():
    """The real sandbox, set up as the server sets it up."""
    from heldout.authoring.sandbox import start_sandbox

    with start_sandbox() as started:
        yield started
