"""A real, throw-away PostgreSQL on loopback."""

import itertools
import os
import shutil
import socket
import subprocess
import tempfile
from contextlib import contextmanager
from pathlib import Path

import psycopg

# PostgreSQL refuses to run as root.
OWNER = {"user": "postgres", "group": "postgres", "extra_groups": []} if os.getuid() == 0 else {}


def binaries():
    """The newest of Debian's installations, or None."""
    found = Path("/usr/lib/postgresql").glob("*/bin/pg_ctl")
    newest = max(found, key=lambda path: float(path.parts[-3]), default=None)
    return newest and newest.parent


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


class Cluster:
    def __init__(self, folder, durable):
        self.folder, self.port = folder, free_port()
        self._numbers = itertools.count(1)
        self._run("initdb", "--username=heldout", "--auth=trust", "--no-sync", "--encoding=UTF8")
        with (folder / "postgresql.conf").open("a") as settings:
            settings.write(
                f"listen_addresses = '127.0.0.1'\nport = {self.port}\n"
                f"unix_socket_directories = ''\nfsync = {durable}\nmax_connections = 200\n"
                # Not UTC, so that a time which depends on the session's zone shows.
                "timezone = 'America/Santiago'\n"
            )

    def _run(self, program, *arguments):
        subprocess.run(
            [binaries() / program, "--pgdata", self.folder, *arguments],
            check=True,
            cwd="/",
            env={"LC_ALL": "C.UTF-8"},
            stdout=subprocess.DEVNULL,
            **OWNER,
        )

    def start(self):
        self._run("pg_ctl", "start", "--log", self.folder / "log")

    def crash(self):
        """Stop with no checkpoint, so that the next start recovers from the log."""
        if (self.folder / "postmaster.pid").exists():
            self._run("pg_ctl", "stop", "--mode=immediate")

    def url(self, name):
        return f"postgresql://heldout@127.0.0.1:{self.port}/{name}"

    def execute(self, statement):
        with psycopg.connect(self.url("postgres"), autocommit=True) as connection:
            connection.execute(statement)

    def create(self, template="template0"):
        """The name of a new database."""
        name = f"site{next(self._numbers)}"
        self.execute(f"CREATE DATABASE {name} TEMPLATE {template}")
        return name

    @contextmanager
    def database(self, template="template0"):
        name = self.create(template)
        yield self.url(name)
        self.execute(f"DROP DATABASE {name} WITH (FORCE)")


@contextmanager
def running_cluster(durable=False):
    with tempfile.TemporaryDirectory(prefix="heldout-postgresql-") as folder:
        if OWNER:
            shutil.chown(folder, OWNER["user"], OWNER["group"])
        cluster = Cluster(Path(folder), durable)
        try:
            cluster.start()
            yield cluster
        finally:
            cluster.crash()
