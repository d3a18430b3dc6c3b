"""Metrics, logs, pruning and the settings' manual."""

import json
import os
import pty
import re
import subprocess
import sys
from datetime import timedelta

import pytest
from prometheus_client.parser import text_string_to_metric_families
from sqlmodel import select

from heldout import clock
from heldout.errors import UnavailableError
from heldout.records.tables import PracticeRun, SiteValue
from heldout.services.pruning import KEPT_FOR_EACH_USER, prune_runs
from heldout.settings import Settings
from support.places import ROOT
from support.sites import eventually
from support.solutions import PASSING, sleeping

TOKEN = "sixteen or more characters"


def sample(live, name, **labels):
    families = text_string_to_metric_families(live.visitor.get("/metrics").text)
    found = (each for family in families for each in family.samples)
    return sum(each.value for each in found if (each.name, each.labels) == (name, labels))


@pytest.mark.both_databases
def test_metrics_give_queue_depth_times_and_verdicts(live):
    def counts():
        return [
            sample(live, "heldout_verdicts_total", kind="submit", verdict="passed"),
            sample(live, "heldout_job_wait_seconds_count", kind="submit"),
            sample(live, "heldout_job_run_seconds_sum", kind="submit"),
        ]

    before = counts()
    live.user().offer(sleeping(2), wait=0)
    assert sample(live, "heldout_queue_depth", kind="submit") == 1
    assert sample(live, "heldout_queue_age_seconds", kind="submit") > 0
    eventually(lambda: all(now >= then + 1 for now, then in zip(counts(), before, strict=True)))
    assert sample(live, "heldout_queue_depth", kind="submit") == 0


def test_metrics_are_not_public_beyond_loopback(start_site):
    proxied = {"x-forwarded-for": "192.0.2.1"}
    assert start_site().visitor.get("/metrics", headers=proxied).status_code == 401
    assert start_site(host="0.0.0.0").visitor.get("/metrics").status_code == 401
    live = start_site(public_url="https://heldout.example", metrics_token=TOKEN)
    for token, status in ((None, 401), (live.user().token, 401), (TOKEN, 200)):
        assert live.client(token=token).get("/metrics").status_code == status


@pytest.mark.both_databases
def test_old_and_surplus_runs_are_pruned_and_all_else_stays(live):
    learner, database = live.user(), live.site.database
    submission, fresh = learner.submit(PASSING), learner.practise(PASSING)

    def add(count, report, **age):
        when = clock.now() - timedelta(**age)
        with database.write() as session:
            session.add_all(
                PracticeRun(user_id=1, challenge_id=1, code="", report=report, received_at=when)
                for _ in range(count)
            )

    def reports():
        with database.read() as session:
            return session.exec(select(PracticeRun.report).where(PracticeRun.code == "")).all()

    add(3, "old", days=8)
    add(1, None, days=8)
    add(1, "recent", days=6)
    prune_runs(database, days=7)
    assert set(reports()) == {None, "recent"}
    add(2 * KEPT_FOR_EACH_USER + 50, "many", hours=1)
    prune_runs(database, days=7)
    assert reports().count("many") == KEPT_FOR_EACH_USER - 1 and "recent" not in reports()
    assert learner.api(f"/runs/{fresh['id']}") == fresh
    assert learner.api("/submissions") == [submission]


def test_a_server_prunes_by_itself(start_site, monkeypatch):
    live = start_site()
    learner = live.user()
    number, later = learner.practise(PASSING)["id"], clock.now() + timedelta(days=2)
    monkeypatch.setattr(clock, "now", lambda: later)
    learner = start_site(keep_runs_days=1).client(token=learner.token)
    eventually(lambda: learner.get(f"/api/v1/runs/{number}").status_code == 404)


def test_a_full_database_says_so_and_keeps_nothing_of_the_transaction(live):
    database = live.site.database
    with pytest.raises(UnavailableError, match="disk is full, so"), database.write() as session:
        session.add(SiteValue(name="small", value=""))
        session.flush()
        session.connection().exec_driver_sql("PRAGMA max_page_count = 1")
        session.add(SiteValue(name="large", value="x" * 10**6))
    with database.read() as session:
        assert session.get(SiteValue, "small") is None


LOGGING = r"""
import logging, structlog
from heldout.logs import configure_logs
configure_logs()
def fail(password):
    raise ValueError("\x1b[2J postgresql://heldout:" + "ses" + "ame@db/site")
try:
    fail("hunter" + "2")
except ValueError:
    link = "/setup/ho_" + "x" * 43
    structlog.get_logger().exception("failed", name="a\nb\x1b[31m\u202e", link=link)
logging.getLogger("uvicorn.error").warning("from a library")
"""


def is_harmless(log):
    return not re.search("\x1b|\u202e|sesame|hunter2|xxxx", log)


def test_logs_are_json_lines_with_no_secrets():
    log = subprocess.run([sys.executable, "-c", LOGGING], capture_output=True, text=True).stderr
    ours, theirs = map(json.loads, log.splitlines())
    assert ours["name"] == "a\nb\x1b[31m\u202e" and "ValueError" in ours["exception"]
    assert (theirs["event"], theirs["level"]) == ("from a library", "warning")
    assert is_harmless(log)


def test_on_a_terminal_logs_are_readable_and_inert():
    screen, terminal = pty.openpty()
    subprocess.run([sys.executable, "-c", LOGGING], stderr=terminal, check=True)
    log = ""
    while "from a library" not in log:
        log += os.read(screen, 65_536).decode()
    os.close(screen)
    os.close(terminal)
    assert re.search(r"\[error *\] failed +name='a\\nb", log) and "Traceback" in log
    assert is_harmless(log)


def test_every_setting_is_documented_and_no_other():
    rows = re.findall(r"^\| `(HELDOUT_\w+)`", (ROOT / "docs" / "settings.md").read_text(), re.M)
    assert sorted(rows) == sorted(f"HELDOUT_{name.upper()}" for name in Settings.model_fields)


def test_the_deployment_files_use_only_real_settings():
    files = [*(ROOT / "deploy").iterdir(), ROOT / "docs" / "deployment.md"]
    used = {name for file in files for name in re.findall(r"HELDOUT_(\w+)", file.read_text())}
    assert used and used <= {name.upper() for name in Settings.model_fields}
