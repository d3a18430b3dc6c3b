"""Puts a challenge on the site. Saving never changes a grade; only publishing a version does."""

from dataclasses import replace

from sqlmodel import Session, col, select

from heldout.catalog.challenge import Challenge, Sheet
from heldout.catalog.config import GRADING_KEYS
from heldout.dispatch.queue import add_jobs
from heldout.errors import ConflictError
from heldout.records import versions
from heldout.records.database import hold
from heldout.records.library import Edition, Listing, installed_packages
from heldout.records.schedules import schedule_of
from heldout.records.tables import (
    ChallengeRecord,
    JobKind,
    Origin,
    Stage,
    State,
    Submission,
    User,
    Version,
)
from heldout.services import access
from heldout.services.site import Site

# These describe one version's rows, so they wait with it rather than go live as wording.
KEYS_TIED_TO_ROWS = GRADING_KEYS | {"baseline", "baseline_name", "label", "seed", "source"}
FOLDER_ORIGINS = (Origin.BUNDLED, Origin.FOLDER)


def install(
    site: Site, session: Session, challenge: Challenge, origin: Origin, state: State
) -> ChallengeRecord:
    """Add a challenge in `state`, or bring the one of that name up to date."""
    hold(session, f"slug:{challenge.slug}")
    listing = site.library.by_slug(session, challenge.slug)
    if listing is None:
        record = ChallengeRecord(slug=challenge.slug, origin=origin, state=state)
        session.add(record)
        session.flush()
        versions.add_version(session, record.id, challenge, Stage.LIVE)
        return record
    record = listing.record
    _require_same_channel(record, origin)
    record.origin, record.folder, record.removed = origin, "", False
    _update(site, session, _locked(site, session, listing), challenge)
    versions.drop_unused_rows(session)
    return record


def _require_same_channel(record: ChallengeRecord, origin: Origin) -> None:
    """A folder and an upload of one name would keep undoing each other."""
    if record.origin in FOLDER_ORIGINS and origin not in FOLDER_ORIGINS and not record.removed:
        raise ConflictError(
            f"{record.slug} is a folder on the server. Edit it there, or use another name."
        )
    if record.origin not in FOLDER_ORIGINS and origin in FOLDER_ORIGINS:
        raise ConflictError(
            f"An uploaded challenge is already named {record.slug}. Rename the folder."
        )


def _locked(site: Site, session: Session, listing: Listing) -> Listing:
    versions.hold_challenge(session, listing.id)
    return site.library.by_id(session, listing.id)


def _update(site: Site, session: Session, listing: Listing, challenge: Challenge) -> None:
    live, pending = listing.live, site.library.pending(session, listing.record)
    if challenge.dataset is None and live.has_rows:
        # Fetched rows stay in the database, whether or not this machine has the source.
        challenge = replace(challenge, dataset=site.library.challenge(session, live).dataset)
    grades_alike = challenge.digest == live.version.digest
    sheet = challenge.sheet if grades_alike else _with_wording_of(challenge.sheet, live.sheet)
    versions.reword(session, live, sheet)
    if pending is not None:
        if pending.version.digest == challenge.digest:
            versions.reword(session, pending, challenge.sheet)
            return
        versions.retire(session, pending)
    if not grades_alike:
        _require_changeable(session, listing)
        versions.add_version(session, listing.id, challenge, Stage.PENDING)
        _start_rejudge(site, session, listing)


def _is_closed_assignment(session: Session, listing: Listing) -> bool:
    schedule = schedule_of(session, listing.record)
    return schedule is not None and schedule.is_over


def _require_changeable(session: Session, listing: Listing) -> None:
    if _is_closed_assignment(session, listing):
        raise ConflictError(
            f"{listing.slug} is a closed assignment, and stays on the version that graded it. "
            "To change it, move its deadline into the future."
        )


def _with_wording_of(new: Sheet, live: Sheet) -> Sheet:
    kept = {key: getattr(live.config, key) for key in KEYS_TIED_TO_ROWS}
    wording = {"config": new.config.model_copy(update=kept), "statement": new.statement}
    return live.model_copy(update=wording)


def _start_rejudge(site: Site, session: Session, listing: Listing) -> None:
    """With nothing to rejudge, nobody can gain or lose, and the version goes live at once."""
    pending = _pending(site, session, listing)
    graded = select(Submission.id, Submission.user_id).where(versions.rejudgeable(listing.id))
    if subjects := session.exec(graded).all():
        add_jobs(session, site.dispatcher, JobKind.REJUDGE, subjects, pending.version.id)
    else:
        versions.publish(session, listing, pending)


def _pending(site: Site, session: Session, listing: Listing) -> Edition:
    pending = site.library.pending(session, listing.record)
    if pending is None:
        raise ConflictError(f"{listing.slug} has no pending version.")
    return pending


def _managed(site: Site, session: Session, user: User, slug: str) -> Listing:
    return _locked(site, session, access.find_managed_challenge(site, session, user, slug))


def rejudge(site: Site, user: User, slug: str) -> None:
    """Grade every submission again, and swap in the results together when all are there."""
    with site.database.write() as session:
        listing = _managed(site, session, user, slug)
        if site.library.pending(session, listing.record) is not None:
            raise ConflictError(f"{slug} has a pending version. Publish or discard it first.")
        if listing.live.version.packages != installed_packages():
            _require_changeable(session, listing)
        versions.repeat_version(session, listing.live).publish_when_ready = True
        _start_rejudge(site, session, listing)


def publish_pending(site: Site, user: User, slug: str, version_id: int) -> None:
    """`version_id` is the one whose effects the instructor saw; a later edit is not it."""
    with site.database.write() as session:
        listing = _managed(site, session, user, slug)
        pending = _pending(site, session, listing)
        if pending.version.id != version_id:
            raise ConflictError(f"{slug} has changed again. Look at the new pending version.")
        _require_changeable(session, listing)
        if versions.is_rejudged(session, pending):
            versions.publish(session, listing, pending)
        else:
            versions.change(session, pending, publish_when_ready=True)


def discard_pending(site: Site, user: User, slug: str) -> None:
    with site.database.write() as session:
        versions.retire(session, _pending(site, session, _managed(site, session, user, slug)))
        versions.drop_unused_rows(session)


def set_state(site: Site, user: User, slug: str, state: State) -> None:
    with site.database.write() as session:
        _managed(site, session, user, slug).record.state = state


def stage_package_upgrade(site: Site) -> None:
    """Other libraries can give other scores, so an upgrade makes pending versions too."""
    outdated = select(Version.challenge_id).where(
        Version.stage != Stage.RETIRED, Version.packages != installed_packages()
    )
    with site.database.read() as session:
        listings = site.library.listings(
            session, col(ChallengeRecord.id).in_(outdated.correlate(None))
        )
    for listing in listings:
        with site.database.write() as session:
            _stage_under_new_packages(site, session, _locked(site, session, listing))


def _stage_under_new_packages(site: Site, session: Session, listing: Listing) -> None:
    pending = site.library.pending(session, listing.record)
    newest = pending or listing.live
    if newest.version.packages == installed_packages() or _is_closed_assignment(session, listing):
        return
    if pending is not None:
        versions.retire(session, pending)
    versions.repeat_version(session, newest)
    _start_rejudge(site, session, listing)
