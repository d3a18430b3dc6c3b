"""`heldout` as its operator runs it: real commands, in processes of their own."""

import itertools
import os
import subprocess
from contextlib import ExitStack, closing, contextmanager

import psutil

from heldout.records.database import open_database
from heldout.records.tables import Role
from heldout.services.operator import add_user
from heldout.settings import Settings
from support.folders import write_line_challenge
from support.places import HELDOUT
from support.postgresql import free_port
from support.sites import Person, eventually


class Daemon:
    """A server or a worker. A server keeps its port when it is started again."""

    def __init__(self, command, environment, log, url=None):
        self.command, self.environment, self.log, self.url = command, environment, log, url
        self.process = None

    def start(self):
        with self.log.open("a") as log, self.log.with_suffix(".out").open("w") as out:
            self.process = subprocess.Popen(
                self.command, env=self.environment, stdout=out, stderr=log
            )
        return self

    def ready(self):
        def has_greeted():
            assert self.process.poll() is None, self.log.read_text()
            return "Heldout is" in self.output

        eventually(has_greeted, 120)
        return self

    @property
    def output(self):
        return self.log.with_suffix(".out").read_text()

    def kill(self):
        self.process.kill()
        self.process.wait()

    def stop(self):
        self.process.terminate()
        try:
            self.process.wait(30)
        finally:
            self.kill()

    def family(self):
        own = psutil.Process(self.process.pid)
        return [own, *own.children(recursive=True)]

    def kill_template(self):
        for template in psutil.Process(self.process.pid).children():
            template.kill()


class Installation:
    """A site that serves the `line` challenge."""

    def __init__(self, folder, database_url, stack):
        self.folder, self._stack, self._numbers = folder, stack, itertools.count()
        self.settings = Settings(data=folder / "data", database_url=database_url)
        write_line_challenge(folder / "challenges" / "line")
        self.environment = {
            **{name: value for name, value in os.environ.items() if "HELDOUT" not in name},
            "TMPDIR": str(folder),  # a killed process cannot clear up after itself
            "HELDOUT_DATA": str(self.settings.data),
            "HELDOUT_DATABASE_URL": database_url or "",
            "HELDOUT_CHALLENGES": str(folder / "challenges"),
            "HELDOUT_BUNDLED_CHALLENGES": "false",
            "HELDOUT_SUBMISSIONS_PER_DAY": "1000000",
            "HELDOUT_RUNS_PER_MINUTE": "1000000",
        }

    def _with(self, settings):
        return self.environment | {f"HELDOUT_{k.upper()}": str(v) for k, v in settings.items()}

    def run(self, *arguments, **settings):
        command = [HELDOUT, *map(str, arguments)]
        return subprocess.run(
            command, env=self._with(settings), capture_output=True, text=True, timeout=120
        )

    def _start(self, arguments, settings, url=None):
        log = self.folder / f"{arguments[0]}{next(self._numbers)}.log"
        daemon = Daemon([HELDOUT, *arguments], self._with(settings), log, url).start()
        self._stack.callback(daemon.stop)
        return daemon

    def server(self, **settings):
        port = free_port()
        return self._start(["serve", "--port", str(port)], settings, f"http://127.0.0.1:{port}")

    def worker(self, *arguments, **settings):
        return self._start(["worker", *arguments], settings)

    def database(self):
        return closing(open_database(self.settings))

    def tokens(self, *names):
        with self.database() as database:
            return [add_user(database, name, Role.LEARNER)[1] for name in names]

    def client(self, server, token=None):
        return self._stack.enter_context(Person(server.url, token=token))

    def learner(self, server, name="learner"):
        return self.client(server, *self.tokens(name))


@contextmanager
def installed(folder, database_url=None):
    with ExitStack() as stack:
        yield Installation(folder, database_url, stack)
