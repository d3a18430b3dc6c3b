"""The drills at full length: `python -m benchmarks.drill [faults] [leaks] [latency]`.

Each runs real commands on SQLite and on a throw-away PostgreSQL, and fails on a broken guarantee.
"""

import statistics
import sys
import tempfile
import time
from contextlib import contextmanager, nullcontext
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "tests"))

from support.drills import fault_drill, leak_drill, takeover_drill
from support.folders import scoring
from support.postgresql import running_cluster
from support.processes import installed

DATABASES = ("SQLite", "PostgreSQL")
TAKEOVER_SECONDS = 30


@contextmanager
def fresh_site(database):
    with (
        tempfile.TemporaryDirectory() as folder,
        running_cluster(durable=True) if database == "PostgreSQL" else nullcontext() as cluster,
        installed(Path(folder), cluster and cluster.url(cluster.create())) as site,
    ):
        yield site, cluster


def faults():
    for database in DATABASES:
        with fresh_site(database) as (site, cluster):
            caused = fault_drill(site, cluster, submissions=2000, rounds=4 if cluster else 8)
        listed = ", ".join(f"{name} ×{count}" for name, count in sorted(caused.items()))
        print(f"{database}: 2,000 submissions, one result each, points equal a recount; {listed}")
    with fresh_site("PostgreSQL") as (site, _):
        seconds = takeover_drill(site)
    print(f"A dead worker's 2 s job was done {seconds:.1f} s after its death")
    assert seconds < TAKEOVER_SECONDS


def leaks():
    for database in DATABASES:
        with fresh_site(database) as (site, _):
            before, after = leak_drill(site, runs=10_000, warm_up=500)
        print(f"{database}: 10,000 runs\n  before {before}\n  after  {after}")


def latency():
    """The two sites take turns, so that both meet the same noise."""
    with fresh_site("SQLite") as (embedded, _), fresh_site("PostgreSQL") as (shared, _):
        learners = {
            "embedded": embedded.learner(embedded.server().ready()),
            "with a worker": shared.learner(shared.server(serve_grades=False).ready()),
        }
        shared.worker().ready()
        times = {name: [] for name in learners}
        for number in range(300):
            for name, learner in learners.items():
                time.sleep(0.03)
                started = time.perf_counter()
                learner.submit(f"{scoring(0.9)}# {number}", "line")
                times[name].append(1000 * (time.perf_counter() - started))
    medians = {name: statistics.median(each[50:]) for name, each in times.items()}
    for name, median in medians.items():
        print(f"Idle latency, {name}: {median:.1f} ms, {median / medians['embedded']:.2f} times")


if __name__ == "__main__":
    drills = {drill.__name__: drill for drill in (faults, leaks, latency)}
    for name in sys.argv[1:] or drills:
        drills[name]()
