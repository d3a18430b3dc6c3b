"""Starts what a site does by itself: grading, and following its folders."""

from collections.abc import Iterator
from contextlib import contextmanager

from heldout.authoring.sandbox import await_sandbox
from heldout.services.folders import FolderWatcher
from heldout.services.publishing import stage_package_upgrade
from heldout.services.site import Site


@contextmanager
def running(site: Site) -> Iterator[None]:
    import sklearn.metrics  # noqa: F401  (loaded while the sandbox warms, not by the first score)

    watcher = FolderWatcher(site)
    watcher.sync()
    await_sandbox(site.sandbox)
    stage_package_upgrade(site)
    site.dispatcher.start()
    with watcher.watching():
        yield
