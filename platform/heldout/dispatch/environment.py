"""The software that a site grades with, so that no score depends on the machine."""

import sys
from importlib.metadata import version

from sqlalchemy import Engine
from sqlmodel import Session

from heldout.errors import ConflictError
from heldout.records.database import hold
from heldout.records.library import installed_packages
from heldout.records.migrate import current_revision, known_revisions, migrate
from heldout.records.tables import SiteValue

NAME = "environment"


def own_environment() -> list[str]:
    return [
        f"Python {sys.version_info.major}.{sys.version_info.minor}",
        *(f"{name} {version(name)}" for name in ("heldout", "procrastinate")),
        *installed_packages().split(", "),
    ]


def declare_environment(session: Session) -> bool:
    """Make this process's the site's. Whether that is a change."""
    hold(session, NAME)
    own, declared = ", ".join(own_environment()), session.get(SiteValue, NAME)
    if declared is not None and declared.value == own:
        return False
    session.merge(SiteValue(name=NAME, value=own))
    return True


def require_same_environment(session: Session) -> None:
    """It stays so until the transaction ends. Before any server has run, there is none."""
    hold(session, NAME)
    declared = session.get(SiteValue, NAME)
    own = own_environment()
    if declared is not None and (wanted := declared.value.split(", ")) != own:
        raise ConflictError(
            f"The site grades with {', '.join(each for each in wanted if each not in own)}, "
            f"but this machine has {', '.join(each for each in own if each not in wanted)}. "
            "Install the site's versions, so that scores do not depend on the machine."
        )


def create_but_never_upgrade(engine: Engine) -> None:
    """A worker from a newer release must not change the tables under running servers."""
    with engine.connect() as connection:
        revision = current_revision(connection)
    if revision in known_revisions()[:-1]:
        raise ConflictError("The site runs an older Heldout. Upgrade and start its server first.")
    migrate(engine)
