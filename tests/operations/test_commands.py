"""Starting and stopping `heldout serve` and `heldout worker`."""

import json
import resource
import signal
import socket
import sys
from concurrent.futures import ThreadPoolExecutor

import httpx2
import psutil
import pytest
from click.testing import CliRunner

from heldout.cli.main import main
from support.folders import scoring
from support.postgresql import free_port
from support.sites import eventually

GOOD = scoring(0.9)


def one_line(done):
    assert (done.returncode, done.stdout) == (2, "")
    assert done.stderr.startswith("heldout: ") and done.stderr.count("\n") == 1, done.stderr
    return done.stderr


def stops_cleanly(daemon, number):
    family = daemon.family()
    daemon.process.send_signal(number)
    assert daemon.process.wait(60) == 0
    eventually(lambda: not any(map(is_alive, family)))
    lines = [json.loads(line) for line in daemon.log.read_text().splitlines()]
    assert not [line for line in lines if "exception" in line]
    return lines


def is_alive(process):
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


@pytest.mark.both_databases
def test_a_server_greets_grades_stops_cleanly_and_finishes_its_work_later(installation):
    server = installation.server().ready()
    assert server.output.startswith(f"Heldout is serving {server.url}\n")
    assert f"{server.url}/setup/ho_" in server.output and "join code" not in server.output
    learner = installation.learner(server)
    assert learner.get("/healthz").status_code == 200
    assert learner.submit(scoring(0.1), "line")["verdict"] == "below_target"
    with ThreadPoolExecutor(1) as thread:
        waiting = thread.submit(learner.offer, f"import time; time.sleep(5)\n{GOOD}", "line")
        eventually(lambda: learner.api("/submissions")[0]["status"] == "running")
        log = stops_cleanly(server, signal.SIGTERM)
        assert waiting.result().is_success
    assert (log[0]["event"], log[0]["verdict"]) == ("graded", "below_target")
    assert "ho_" not in server.log.read_text()

    server.environment["HELDOUT_PUBLIC_URL"] = "https://heldout.example"
    server.start().ready()
    assert "join code" in server.output and "https://heldout.example/teach" in server.output
    view = learner.api(f"/submissions/{waiting.result().json()['id']}", wait=60)
    assert (view["verdict"], view["points"]) == ("passed", 10)
    stops_cleanly(server, signal.SIGINT)


@pytest.mark.postgresql_only
def test_a_worker_grades_serves_metrics_and_stops_cleanly(line, start_site, installation):
    live, port = start_site(serve_grades=False), free_port()
    worker = installation.worker("--metrics-port", str(port)).ready()
    assert live.user().submit(GOOD, "line")["verdict"] == "passed"
    wanted = 'heldout_verdicts_total{kind="submit",verdict="passed"} 1.0'
    eventually(lambda: wanted in httpx2.get(f"http://127.0.0.1:{port}", trust_env=False).text)
    stops_cleanly(worker, signal.SIGTERM)
    assert live.visitor.get("/healthz").status_code == 503


def test_ctrl_c_while_starting_is_quiet(installation):
    server = installation.server()
    eventually(lambda: len(server.family()) > 1, 60)
    stops_cleanly(server, signal.SIGINT)


def test_a_second_server_on_one_folder_is_refused(live, installation):
    refusal = one_line(installation.run("serve", "--port", 0, "--data", live.site.settings.data))
    assert "Another server is using" in refusal
    assert live.visitor.get("/healthz").status_code == 200


def test_a_port_in_use_is_one_line(installation):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        assert f"port {port}: Address already in use" in one_line(
            installation.run("serve", port=port)
        )


def test_a_data_folder_that_cannot_be_made_is_one_line(installation, tmp_path):
    (tmp_path / "file").touch()
    refusal = one_line(installation.run("serve", port=0, data=tmp_path / "file" / "data"))
    assert "Cannot write to the data folder" in refusal


def test_a_damaged_database_file_is_one_line_and_is_left_alone(installation):
    installation.settings.data.mkdir()
    (file := installation.settings.data / "heldout.db").write_text("something else\n" * 100)
    assert "file is not a database" in one_line(installation.run("user", "add", "learner"))
    assert file.read_text() == "something else\n" * 100


@pytest.mark.parametrize("command", ["serve", "worker"])
def test_an_unreachable_database_is_one_line_without_its_password(installation, command):
    with socket.socket() as closed:  # ours, and not listening
        closed.bind(("127.0.0.1", 0))
        url = f"postgresql://heldout:sesame@127.0.0.1:{closed.getsockname()[1]}/heldout"
        refusal = one_line(installation.run(command, port=0, database_url=url))
    assert "Connection refused" in refusal and "sesame" not in refusal


def test_settings_that_leave_nothing_to_grade_are_one_line(installation):
    assert "needs HELDOUT_DATABASE_URL" in one_line(installation.run("worker"))
    assert "HELDOUT_SERVE_GRADES" in one_line(installation.run("serve", serve_grades=False))


@pytest.mark.parametrize("command", ["serve", "worker"])
def test_a_host_that_is_not_linux_is_one_line(monkeypatch, command):
    monkeypatch.setattr(sys, "platform", "darwin")
    done = CliRunner().invoke(main, [command])
    assert done.exit_code == 2 and done.output.count("\n") == 1 and "needs Linux" in done.output


def test_a_disk_that_takes_no_more_is_a_clear_error_and_recovers(installation):
    server = installation.server().ready()
    learner, own = installation.learner(server), psutil.Process(server.process.pid)
    running = learner.offer(f"import time; time.sleep(2)\n{GOOD}", "line", wait=0).json()["id"]
    journal = installation.settings.data / "heldout.db-wal"
    unlimited = own.rlimit(resource.RLIMIT_FSIZE)
    own.rlimit(resource.RLIMIT_FSIZE, (min(journal.stat().st_size, 16_384), unlimited[1]))

    refusal = learner.offer(GOOD, "line")
    assert refusal.status_code == 503 and "disk is full" in refusal.text
    assert learner.get("/healthz").status_code == 503
    eventually(lambda: "job put off" in server.log.read_text())
    assert [each["id"] for each in learner.api("/submissions")] == [running]

    own.rlimit(resource.RLIMIT_FSIZE, unlimited)
    assert learner.get("/healthz").status_code == 200
    assert learner.api(f"/submissions/{running}", wait=60)["points"] == 10
    with installation.database() as database, database.read() as session:
        assert session.connection().exec_driver_sql("PRAGMA integrity_check").scalar() == "ok"
