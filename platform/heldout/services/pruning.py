"""Forgets old practice runs. Submissions are kept for good."""

from datetime import timedelta

from sqlmodel import col, delete, func, select

from heldout import clock
from heldout.records.database import Database
from heldout.records.tables import PracticeRun

KEPT_FOR_EACH_USER = 200  # a run can hold megabytes of figures
ALWAYS_KEPT = timedelta(minutes=5)  # someone may be reading it, and the rate limit counts it
BATCH = 200  # to a transaction, so that no submission waits long


def prune_runs(database: Database, days: int) -> int:
    """How many were deleted. A run that has no result yet stays."""
    now, received = clock.now(), col(PracticeRun.received_at)
    newness = func.row_number().over(
        partition_by=col(PracticeRun.user_id), order_by=received.desc()
    )
    runs = select(PracticeRun.id, received, newness.label("newness")).subquery()
    old = runs.c.received_at < now - timedelta(days=days)
    surplus = (runs.c.newness > KEPT_FOR_EACH_USER) & (runs.c.received_at < now - ALWAYS_KEPT)
    with database.read() as session:
        doomed = session.exec(select(runs.c.id).where(old | surplus)).all()
    deleted = 0
    for start in range(0, len(doomed), BATCH):
        batch = col(PracticeRun.id).in_(doomed[start : start + BATCH])
        with database.write() as session:
            finished = delete(PracticeRun).where(batch, col(PracticeRun.report).is_not(None))
            deleted += session.connection().execute(finished).rowcount
    return deleted
