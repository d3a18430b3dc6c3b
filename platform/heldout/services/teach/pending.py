"""A pending version as its instructor sees it: what changed, how far it is, whom it touches."""

from pydantic import BaseModel
from sqlmodel import Session, func, select

from heldout.catalog.config import GRADING_KEYS, Config
from heldout.records import versions
from heldout.records.library import Edition, Listing
from heldout.records.tables import OtherResult, User, Version
from heldout.services import access
from heldout.services.site import Site
from heldout.services.teach.impact import Move, impact


class Pending(BaseModel):
    version: int
    total: int
    done: int
    ready: bool
    publishes_itself: bool
    changes: list[str]  # none for a plain rejudge
    gains: list[Move] = []  # both are empty until it is ready
    losses: list[Move] = []


def view_pending(site: Site, user: User, slug: str) -> Pending | None:
    with site.database.read() as session:
        while True:
            listing = access.find_managed_challenge(site, session, user, slug)
            pending = site.library.pending(session, listing.record)
            if pending is None:
                return None
            view = _view(session, listing.live, pending)
            # Published or replaced meanwhile, its results have gone and the view is wrong.
            still = site.library.pending(session, listing.record)
            if still and still.version.id == view.version:
                return view


def is_rejudging(site: Site, listing: Listing) -> bool:
    """Cheap enough to ask after every result."""
    with site.database.read() as session:
        pending = site.library.pending(session, listing.record)
        return pending is not None and not versions.is_rejudged(session, pending)


def _view(session: Session, live: Edition, pending: Edition) -> Pending:
    left = versions.rejudges_left(session, pending)
    results = select(func.count()).where(OtherResult.version_id == pending.version.id)
    done = session.exec(results).one()
    view = Pending(
        version=pending.version.id,
        total=done + left,
        done=done,
        ready=not left,
        publishes_itself=pending.version.publish_when_ready,
        changes=_changes(live, pending),
    )
    if view.ready:
        view.gains, view.losses = impact(session, live, pending, done)
    return view


def _changes(live: Edition, pending: Edition) -> list[str]:
    old, new = live.version, pending.version
    if old.digest == new.digest and new.publish_when_ready:
        return []
    settings = {
        key: (getattr(live.config, key), getattr(pending.config, key))
        for key in Config.model_fields
        if key in GRADING_KEYS
    }
    changes = [
        f"{key}: {_written(before)} → {_written(after)}"
        for key, (before, after) in settings.items()
        if before != after
    ]
    if old.rows_digest != new.rows_digest:
        same_size = _rows(old) == _rows(new)
        changes.append("rows: other values" if same_size else f"rows: {_rows(old)} → {_rows(new)}")
    packages = zip(old.packages.split(", "), new.packages.split(", "), strict=False)
    changes += [f"package: {before} → {after}" for before, after in packages if before != after]
    return changes or ["nothing that decides a grade"]


def _written(value: object) -> str:
    return "none" if value is None else str(value).removesuffix(".0")


def _rows(version: Version) -> str:
    counts = {
        "training": version.train_count,
        "held out": version.test_count,
        "final": version.final_count,
    }
    return ", ".join(f"{count:,} {name}" for name, count in counts.items() if count) or "none"
