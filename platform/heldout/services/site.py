"""A running site: what every use case works with."""

from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from filelock import FileLock, Timeout

from heldout.catalog.problems import Problem
from heldout.dispatch.embedded import EmbeddedDispatcher
from heldout.dispatch.queue import Dispatcher
from heldout.errors import ConflictError
from heldout.records.database import Database, open_database, private_file
from heldout.records.library import Library
from heldout.settings import Settings

if TYPE_CHECKING:
    from heldout_sandbox.supervisor import Sandbox


@dataclass
class Site:
    settings: Settings
    database: Database
    library: Library
    sandbox: "Sandbox"
    dispatcher: Dispatcher
    # What is wrong with the folders that this server watches, by their path.
    folder_problems: dict[str, tuple[Problem, ...]] = field(default_factory=dict)


@contextmanager
def open_site(settings: Settings, sandbox: "Sandbox") -> Iterator[Site]:
    """The sandbox may still be warming up. Grading begins with `running(site)`."""
    with ExitStack() as stack:
        if settings.database_url is None:
            stack.enter_context(sole_server(settings))
        database = stack.enter_context(closing(open_database(settings)))
        library = Library()
        dispatcher: Dispatcher
        if database.is_sqlite:
            dispatcher = EmbeddedDispatcher(database, library, sandbox)
        else:
            from heldout.dispatch.distributed import DistributedDispatcher  # slow to import

            dispatcher = DistributedDispatcher(
                database, library, sandbox, serves=True, grades=settings.serve_grades
            )
        stack.callback(dispatcher.close)
        yield Site(settings, database, library, sandbox, dispatcher)


@contextmanager
def sole_server(settings: Settings) -> Iterator[None]:
    lock = FileLock(private_file(settings.data, "server.lock"), mode=0o600, thread_local=False)
    try:
        lock.acquire(blocking=False)
    except Timeout as error:
        raise ConflictError(
            f"Another server is using {settings.data}. Stop it, or choose a folder with --data."
        ) from error
    try:
        yield
    finally:
        lock.release()
