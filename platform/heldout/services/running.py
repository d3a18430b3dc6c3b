"""Starts what a site does by itself: grading, following its folders, and pruning."""

import threading
import time
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from typing import TYPE_CHECKING

import structlog

from heldout.authoring.sandbox import await_sandbox
from heldout.errors import UnavailableError
from heldout.records.backup import last_restore
from heldout.records.database import open_database
from heldout.records.library import Library
from heldout.services.folders import FolderWatcher
from heldout.services.pruning import prune_runs
from heldout.services.publishing import stage_package_upgrade
from heldout.services.site import Site
from heldout.settings import Settings

if TYPE_CHECKING:
    from heldout_sandbox.supervisor import Sandbox

LOOK_SECONDS = 1.0
PRUNE_SECONDS = 600

log = structlog.get_logger()


@contextmanager
def running(site: Site) -> Iterator[None]:
    with closing(_Caretaker(site)) as caretaker:
        caretaker.settle_in()
        site.dispatcher.start()
        caretaker.start()
        yield


@contextmanager
def working(settings: Settings, sandbox: "Sandbox") -> Iterator[None]:
    """Grade for the site, and serve nothing."""
    from heldout.dispatch.distributed import DistributedDispatcher
    from heldout.dispatch.environment import create_but_never_upgrade

    with closing(open_database(settings, create_but_never_upgrade)) as database:
        await_sandbox(sandbox)
        dispatcher = DistributedDispatcher(database, Library(), sandbox, serves=False, grades=True)
        with closing(dispatcher):
            dispatcher.start()
            yield


class _Caretaker(threading.Thread):
    def __init__(self, site: Site) -> None:
        super().__init__(name="caretaker", daemon=True)
        self._site = site
        self._restore: str | None = None
        self._watching = ExitStack()
        self._closed = threading.Event()

    def settle_in(self) -> None:
        """Bring the database up to date with this machine: at the start, and after a restore."""
        self._watching.close()
        restore = last_restore(self._site.database)
        self._site.dispatcher.lead()
        watcher = FolderWatcher(self._site)
        watcher.sync()
        await_sandbox(self._site.sandbox)
        stage_package_upgrade(self._site)
        self._watching.enter_context(watcher.watching())
        self._restore = restore

    def run(self) -> None:
        database, next_pruning = self._site.database, time.monotonic()
        while not self._closed.wait(LOOK_SECONDS):
            try:
                if last_restore(database) != self._restore:
                    log.info("the site was restored from a backup")
                    self.settle_in()
                    database.news.wake_everyone()
                if time.monotonic() >= next_pruning:
                    next_pruning = time.monotonic() + PRUNE_SECONDS
                    if count := prune_runs(database, self._site.settings.keep_runs_days):
                        log.info("pruned practice runs", count=count)
            except UnavailableError:
                pass  # the dispatcher reports it
            except Exception:
                log.exception("housekeeping failed; will try again")

    def close(self) -> None:
        self._closed.set()
        if self.is_alive():
            self.join(timeout=2)
        self._watching.close()
