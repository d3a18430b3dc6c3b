import os
from contextlib import ExitStack

import pytest

from support.places import SHARED

pytest_plugins = ["support.databases", "support.browser"]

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


@pytest.fixture
def start_site(tmp_path, sandbox, database_url):
    """Starts a site with these settings. Called again, it restarts the same site."""
    from support.sites import live_site, site_settings

    with ExitStack() as stack:

        def start(**settings):
            stack.close()
            chosen = site_settings(tmp_path, database_url=database_url, **settings)
            return stack.enter_context(live_site(chosen, sandbox))

        yield start


@pytest.fixture
def live(start_site):
    """A site that serves noisy-quadratic."""
    return start_site()
