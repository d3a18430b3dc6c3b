"""Several servers and workers on one PostgreSQL."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import pytest
from sqlmodel import select, update

from heldout.dispatch import environment, shared_queue, worker
from heldout.errors import ConflictError
from heldout.records.database import open_database
from heldout.records.tables import SiteValue
from heldout.services.running import working
from support.folders import scoring
from support.postgresql import running_cluster
from support.sites import eventually, live_site, site_settings

pytestmark = [pytest.mark.postgresql_only, pytest.mark.usefixtures("line")]

GOOD = scoring(0.9)


def health(live):
    return live.visitor.get("/healthz").status_code


def execute(live, statement):
    with live.site.database.write() as session:
        result = session.connection().exec_driver_sql(statement)
        return result.scalar() if result.returns_rows else None


def test_the_site_is_healthy_only_while_something_can_grade(start_site, sandbox):
    live = start_site(serve_grades=False)
    learner = live.user()
    waiting = learner.offer(GOOD, "line", wait=0).json()
    assert (health(live), waiting["status"], waiting["position"]) == (503, "queued", 1)
    with working(live.site.settings, sandbox):
        assert health(live) == 200
        assert learner.api(f"/submissions/{waiting['id']}", wait=60)["verdict"] == "passed"
    assert health(live) == 503


def test_nothing_waits_for_a_poll(start_site, sandbox, monkeypatch):
    monkeypatch.setattr(worker, "BEAT_SECONDS", 3600)
    live = start_site(serve_grades=False)
    learner = live.user()
    with working(live.site.settings, sandbox):
        for _ in range(10):
            assert learner.submit(GOOD, "line")["verdict"] == "passed"
        *_, last = [learner.offer(GOOD, "line", wait=0).json()["id"] for _ in range(10)]
        answer = learner.get(f"/api/v1/submissions/{last}", params={"wait": 300})
        assert answer.json()["verdict"] == "passed"  # the client gives up long before 300 s


def test_two_servers_share_accounts_results_and_one_quota(start_site, sandbox):
    first = start_site(submissions_per_day=1)
    with live_site(first.site.settings, sandbox) as second:
        here = first.user()
        clients = [here, second.client(here.name, here.token)] * 10
        with ThreadPoolExecutor(20) as threads:
            answers = list(threads.map(lambda client: client.offer(GOOD, "line"), clients))
        assert sorted(each.status_code for each in answers) == [200] + [429] * 19
        assert second.visitor.api("/leaderboard")["entries"][0]["points"] == 10


def test_a_worker_with_other_packages_refuses_and_names_them(start_site, sandbox, monkeypatch):
    live = start_site(serve_grades=False)
    others = environment.installed_packages().replace("numpy ", "numpy 0.")
    monkeypatch.setattr(environment, "installed_packages", lambda: others)
    refusal = r"grades with numpy [\d.]+, but this machine has numpy 0\.[\d.]+\. Install"
    with pytest.raises(ConflictError, match=refusal), working(live.site.settings, sandbox):
        pass
    assert health(live) == 503


def test_a_running_worker_stops_taking_jobs_when_the_site_is_upgraded(
    start_site, sandbox, monkeypatch
):
    live, refusals = start_site(serve_grades=False), []
    monkeypatch.setattr(worker.Worker, "_report", lambda _, error: refusals.append(str(error)))
    learner = live.user()
    with working(live.site.settings, sandbox):
        with live.site.database.write() as session:  # as an upgraded server does at its start
            declared = update(SiteValue).where(SiteValue.name == environment.NAME)
            session.exec(declared.values(value=SiteValue.value.concat(", newer 2")))
            shared_queue.SharedQueue(session).dismiss_workers()
        number = learner.offer(GOOD, "line", wait=0).json()["id"]
        eventually(lambda: len(refusals) >= 2)
        assert "newer 2" in refusals[0]
        assert (learner.api(f"/submissions/{number}")["status"], health(live)) == ("queued", 503)
        live.site.dispatcher.lead()
        assert learner.api(f"/submissions/{number}", wait=60)["verdict"] == "passed"


def test_a_newer_worker_does_not_migrate_the_site(live, sandbox, monkeypatch):
    known = environment.known_revisions()
    monkeypatch.setattr(environment, "known_revisions", lambda: [*known, "9999"])
    with pytest.raises(ConflictError, match="older Heldout"), working(live.site.settings, sandbox):
        pass


def test_replacing_another_procrastinates_schema_keeps_owed_work(start_site):
    live = start_site(serve_grades=False)
    learner = live.user()
    numbers = [learner.offer(GOOD, "line", wait=0).json()["id"] for _ in range(3)]
    execute(live, "COMMENT ON SCHEMA heldout_queue IS '1.0'")
    execute(live, "ALTER TABLE procrastinate_jobs DROP COLUMN priority CASCADE")
    live = start_site()
    learner = live.client(learner.name, learner.token)
    assert {learner.api(f"/submissions/{n}", wait=60)["verdict"] for n in numbers} == {"passed"}
    eventually(lambda: execute(live, "SELECT count(*) FROM procrastinate_jobs") == 0)


def test_news_that_came_while_a_server_was_cut_off_still_wakes_its_clients(start_site, sandbox):
    live = start_site(serve_grades=False)
    learner = live.user()
    number = learner.offer(GOOD, "line", wait=0).json()["id"]
    with ThreadPoolExecutor(1) as thread:
        waiting = thread.submit(learner.api, f"/submissions/{number}", wait=300)
        eventually(lambda: live.site.database.news._subscriptions)
        listeners = "FROM pg_stat_activity WHERE datname = current_database() AND query ~ '^LISTEN'"
        eventually(lambda: execute(live, f"SELECT count(*) {listeners}"))
        execute(live, "UPDATE submission SET verdict = 'error'")  # announced to nobody
        execute(live, f"SELECT pg_terminate_backend(pid) {listeners}")
        assert waiting.result()["verdict"] == "error"


@pytest.mark.usefixtures("postgresql")
def test_a_restart_of_postgresql_is_a_503_while_it_lasts_and_then_forgotten(tmp_path, sandbox):
    with ExitStack() as stack:
        cluster = stack.enter_context(running_cluster())
        settings = site_settings(tmp_path, database_url=cluster.url(cluster.create()))
        live = stack.enter_context(live_site(settings, sandbox))
        learner, idle = live.user(), open_database(settings)
        stack.callback(idle.close)
        cluster.crash()
        refusal = learner.offer(GOOD, "line")
        assert (refusal.status_code, health(live)) == (503, 503)
        assert "retry-after" in refusal.headers and str(cluster.port) not in refusal.text
        cluster.start()
        with idle.read() as session:  # its pooled connection died unnoticed
            assert session.exec(select(1)).one() == 1
        assert learner.submit(GOOD, "line")["verdict"] == "passed"
