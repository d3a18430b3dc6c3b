"""The drills at full length: `python -m benchmarks.drill [faults] [leaks]`.

Each runs real commands on SQLite and on a throw-away PostgreSQL, and fails on a broken guarantee.
"""

import sys
import tempfile
from contextlib import contextmanager, nullcontext
from pathlib import Path

from support.drills import fault_drill, leak_drill, takeover_drill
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


if __name__ == "__main__":
    drills = {drill.__name__: drill for drill in (faults, leaks)}
    for name in sys.argv[1:] or drills:
        drills[name]()
