"""What grading reports of itself: a log line for each job, and Prometheus metrics."""

from collections.abc import Iterator
from datetime import datetime

import structlog
from prometheus_client import Counter, Histogram
from prometheus_client.core import GaugeMetricFamily
from prometheus_client.registry import Collector
from sqlmodel import col, func, select

from heldout import clock
from heldout.dispatch.jobs import OwedJob
from heldout.records.database import Database
from heldout.records.tables import JobKind, QueuedJob

SECONDS = (0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 60, 300, 1800)

WAIT = Histogram("heldout_job_wait_seconds", "From queued to started.", ["kind"], buckets=SECONDS)
RUN = Histogram("heldout_job_run_seconds", "From started to stored.", ["kind"], buckets=SECONDS)
VERDICTS = Counter("heldout_verdicts", "Results that this process stored.", ["kind", "verdict"])

log = structlog.get_logger()


def record(job: OwedJob, verdict: str | None, started: datetime) -> None:
    waited = max(0.0, (started - job.queued_at).total_seconds())  # by two machines' clocks
    ran = (clock.now() - started).total_seconds()
    WAIT.labels(job.kind).observe(waited)
    RUN.labels(job.kind).observe(ran)
    if verdict is not None:
        VERDICTS.labels(job.kind, verdict).inc()
    log.info(
        "graded",
        kind=job.kind,
        id=job.subject_id,
        user=job.user_id,
        verdict=verdict and str(verdict),
        waited=round(waited, 3),
        ran=round(ran, 3),
    )


class QueueCollector(Collector):
    """The whole site's queue, read from the database when it is asked for."""

    def __init__(self, database: Database) -> None:
        self._database = database

    def collect(self) -> Iterator[GaugeMetricFamily]:
        by_kind = select(QueuedJob.kind, func.count(), func.min(QueuedJob.queued_at))
        with self._database.read() as session:
            rows = session.exec(by_kind.group_by(col(QueuedJob.kind)))
            owed = {kind: (count, oldest) for kind, count, oldest in rows}
        depth = GaugeMetricFamily(
            "heldout_queue_depth", "Jobs waiting or running.", labels=["kind"]
        )
        age = GaugeMetricFamily("heldout_queue_age_seconds", "Of the oldest job.", labels=["kind"])
        now = clock.now()
        for kind in JobKind:
            count, oldest = owed.get(kind, (0, now))
            depth.add_metric([kind], count)
            age.add_metric([kind], max(0.0, (now - oldest).total_seconds()))
        yield from (depth, age)
