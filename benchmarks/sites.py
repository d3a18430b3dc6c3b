"""Throw-away sites with default settings, but for the quotas."""

import os
import tempfile
from contextlib import contextmanager, nullcontext
from pathlib import Path

from heldout.records.tables import Role
from heldout.services.operator import add_user
from support.postgresql import running_cluster
from support.processes import installed

DATABASES = ("SQLite", "PostgreSQL")


@contextmanager
def fresh_site(database="SQLite"):
    with (
        tempfile.TemporaryDirectory() as folder,
        running_cluster(durable=True) if database == "PostgreSQL" else nullcontext() as cluster,
        installed(Path(folder), cluster and cluster.url(cluster.create())) as site,
    ):
        site.environment["HELDOUT_BUNDLED_CHALLENGES"] = "true"
        site.environment["HELDOUT_SOURCES"] = os.environ.get("HELDOUT_SOURCES", "")
        yield site


def learner_token(site):
    return site.tokens("learner")[0]


def teacher_token(site):
    with site.database() as database:
        return add_user(database, "teacher", Role.INSTRUCTOR)[1]
