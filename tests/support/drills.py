"""The fault drill and the leak drill. Tests run them short; benchmarks/drill.py runs them long."""

import itertools
import random
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass
from functools import partial

import httpx2
import psutil
from sqlmodel import func, select

from heldout.records.tables import OVERALL_BOARD, QueuedJob, Standing, Submission, Tally, User
from support.folders import scoring
from support.sites import Person, eventually
from support.solutions import RAISING

USERS, SENDERS, POINTS = 24, 8, 10
PATIENCE_SECONDS = 180


@dataclass
class Sent:
    user: int
    code: str
    verdict: str
    id: int | None = None  # once it is acknowledged
    seen: dict | None = None  # the result, if the sender waited long enough


def _plan(count, chance):
    for number in range(count):
        user, r2 = number % USERS, chance.uniform(0.01, 0.49)
        if chance.random() < 0.1:
            code, verdict = RAISING, "error"
        elif user % 3 and chance.random() < 0.4:  # every third user never passes
            code, verdict = scoring(r2 + 0.5), "passed"
        else:
            code, verdict = scoring(r2), "below_target"
        # The pause makes it likely that a fault finds code running.
        yield Sent(user, f"import time; time.sleep(0.02)  # {number}\n{code}", verdict)


def _send(client, servers, tokens, number, sent):
    """As a careful client does: again with the same key, until some server acknowledges it."""
    headers = {"authorization": f"Bearer {tokens[sent.user]}", "idempotency-key": str(number)}
    deadline = time.monotonic() + PATIENCE_SECONDS
    for attempt in itertools.count(number):
        assert time.monotonic() < deadline, "no server acknowledged a submission"
        url = f"{servers[attempt % len(servers)].url}/api/v1/challenges/line/submissions?wait=0.5"
        with suppress(httpx2.TransportError):
            response = client.post(url, json={"code": sent.code}, headers=headers)
            if response.is_success:
                view = response.json()
                sent.id, sent.seen = view["id"], view if view["status"] == "done" else None
                return
            assert response.status_code == 503, response.text
        time.sleep(0.1)


def _restart(daemon):
    daemon.kill()
    daemon.start().ready()


def _restart_postgresql(cluster):
    cluster.crash()
    time.sleep(1)
    cluster.start()


def fault_drill(site, cluster, submissions, rounds):
    """Each round causes every kind of fault once, under load. Returns how many of each."""
    chance = random.Random(submissions)
    servers = [site.server(), *([site.server(serve_grades=False)] if cluster else [])]
    workers = [site.worker()] if cluster else []
    for daemon in servers + workers:
        daemon.ready()
    faults = [("server killed", partial(_restart, each)) for each in servers]
    faults += [("template killed", each.kill_template) for each in (servers[0], *workers)]
    faults += [("worker killed", partial(_restart, each)) for each in workers]
    faults += [("PostgreSQL crashed", partial(_restart_postgresql, cluster))] * bool(cluster)
    schedule = [fault for _ in range(rounds) for fault in chance.sample(faults, len(faults))]

    tokens = site.tokens(*(f"learner{number}" for number in range(USERS)))
    plan = list(_plan(submissions, chance))
    with Person(servers[0].url) as client, ThreadPoolExecutor(SENDERS) as senders:
        # Each fault has its own share of the submissions, and strikes a third of the way in.
        for turn, (_, fault) in enumerate(schedule):
            share = list(enumerate(plan))[turn :: len(schedule)]
            sending = [senders.submit(_send, client, servers, tokens, *each) for each in share]
            sending[len(sending) // 3].result()
            fault()
            for each in sending:
                each.result()
    with site.database() as database:
        eventually(lambda: not _owed(database), PATIENCE_SECONDS)
        _audit(database, plan)
    for daemon in servers + workers:
        assert daemon.process.poll() is None, daemon.log.read_text()
        daemon.stop()
    return Counter(name for name, _ in schedule)


def _owed(database):
    with database.read() as session:
        return session.exec(select(func.count()).select_from(QueuedJob)).one()


def _audit(database, plan):
    with database.read() as session:
        stored = {each.id: each for each in session.exec(select(Submission))}
        ids = dict(session.exec(select(User.name, User.id)).all())
        standings = session.exec(select(Standing)).all()
        ranked = session.exec(
            select(func.sum(Tally.users)).where(Tally.board != OVERALL_BOARD)
        ).one()
        if database.is_sqlite:
            assert session.connection().exec_driver_sql("PRAGMA integrity_check").scalar() == "ok"
    assert sorted(stored) == sorted(sent.id for sent in plan), "a submission is lost or doubled"
    for sent in plan:
        row = stored[sent.id]
        assert (row.code, row.user_id) == (sent.code, ids[f"learner{sent.user}"])
        assert row.verdict == sent.verdict, row
        assert sent.seen is None or sent.seen["verdict"] == row.verdict

    rows = stored.values()
    points = {row.user_id: POINTS for row in rows if row.verdict == "passed"}
    by_score = sorted((row for row in rows if row.score is not None), key=lambda row: row.score)
    best = {row.user_id: row.score for row in by_score}
    overall = [each for each in standings if each.board == OVERALL_BOARD]
    board = [each for each in standings if each.board != OVERALL_BOARD]
    assert {each.user_id: each.points for each in overall} == points
    assert {each.user_id: each.score for each in board if each.score is not None} == best
    assert ranked == len(best)
    # A result that was stored twice would be counted twice here.
    assert {each.user_id: each.attempts for each in board} == Counter(row.user_id for row in rows)


def takeover_drill(site):
    """Seconds from a worker's death until its job has been done by another."""
    server, worker = site.server(serve_grades=False), site.worker()
    learner = site.learner(server.ready(), "patient")
    worker.ready()
    number = learner.offer(f"import time; time.sleep(2)\n{scoring(0.9)}", "line", wait=0).json()[
        "id"
    ]
    eventually(lambda: learner.api(f"/submissions/{number}")["status"] == "running")
    worker.kill()
    died = time.monotonic()
    site.worker()
    assert learner.api(f"/submissions/{number}", wait=80)["verdict"] == "passed"
    return time.monotonic() - died


@dataclass(frozen=True)
class Holdings:
    megabytes: float  # of the server and its template, without files' pages, which come and go
    descriptors: int
    threads: int
    processes: int


def _holdings(daemon):
    """The least of several looks, since spare children and pooled threads come and go."""
    looks = []
    for _ in range(5):
        time.sleep(0.2)
        own = psutil.Process(daemon.process.pid)
        lasting = [own, *own.children()]
        looks.append(
            (
                sum((use := each.memory_info()).rss - use.shared for each in lasting) / 2**20,
                sum(each.num_fds() for each in lasting),
                sum(each.num_threads() for each in lasting),
                len(daemon.family()),
            )
        )
    return Holdings(*map(min, zip(*looks, strict=True)))


def leak_drill(site, runs, warm_up):
    """What the server holds after warming up, and after that many more runs of every ending."""
    server = site.server().ready()
    learner = site.learner(server)
    crash = "import os\ndef predict(a, b, c):\n    os._exit(3)\n"
    mix = [("submissions", scoring(0.9), "passed")] * 6 + [
        ("submissions", RAISING, "error"),
        ("submissions", crash, "error"),
        ("submissions", "def predict(a, b, c):\n    return []\n", "invalid_output"),
        ("runs", f"print('hello')\n{scoring(1)}", "passed"),
    ]
    work = enumerate(itertools.cycle(mix))

    def run(count):
        for number, (kind, code, verdict) in itertools.islice(work, count):
            assert learner.submit(f"{code}# {number}", "line", kind)["verdict"] == verdict
        return _holdings(server)

    before, after = run(warm_up), run(runs)
    assert after.processes <= before.processes, (before, after)
    # Pools of connections and threads may still grow by a few; a leak grows with every run.
    assert after.descriptors <= before.descriptors + 8, (before, after)
    assert after.threads <= before.threads + 4, (before, after)
    assert after.megabytes <= before.megabytes + 12, (before, after)
    return before, after
