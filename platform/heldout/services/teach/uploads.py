"""Challenges that arrive as a zip, and rows that arrive from a source."""

import tempfile
from dataclasses import replace
from pathlib import Path

from pydantic import BaseModel
from sqlmodel import Session, col

from heldout.authoring.archive import unpack_zip
from heldout.authoring.check import check_challenge, check_folder
from heldout.authoring.fetch import fetch_rows, fetched_rows_folder
from heldout.authoring.generator import generate_rows
from heldout.authoring.report import CheckReport, Figures
from heldout.authoring.sources import find_source
from heldout.catalog.challenge import Challenge
from heldout.catalog.folder import check_slug, load_challenge
from heldout.catalog.problems import BrokenChallengeError, Problem
from heldout.errors import ConflictError, UnavailableError
from heldout.records.database import hold
from heldout.records.library import Listing
from heldout.records.tables import ChallengeRecord, Origin, State, User
from heldout.services import access, publishing
from heldout.services.site import Site


class Upload(BaseModel):
    slug: str
    accepted: bool
    problems: list[Problem]
    figures: Figures
    created: bool = False
    state: State | None = None
    pending: bool = False  # a version waits for the instructor's decision


def require_uploadable(site: Site, user: User, slug: str) -> None:
    """Quick, so that a refusal need not wait for the zip."""
    check_slug(slug)
    with site.database.read() as session:
        _replaced(site, session, user, slug)


def upload(
    site: Site, user: User, slug: str, content: bytes, *, if_new: State, if_known: State | None
) -> Upload:
    """Nothing changes unless the folder passes its check. `if_known` None keeps the state."""
    require_uploadable(site, user, slug)
    report = _check(site, slug, content)
    answer = Upload(slug=slug, accepted=report.ok, problems=report.problems, figures=report.figures)
    if not report.ok:
        return answer
    assert report.challenge is not None
    challenge = _with_rows(site, report.challenge, download=False)
    with site.database.write() as session:
        hold(session, f"slug:{slug}")
        known = _replaced(site, session, user, slug)  # the name may have been taken meanwhile
        record = publishing.install(site, session, challenge, Origin.UPLOAD, if_new)
        if known and if_known:
            record.state = if_known
        pending = site.library.pending(session, record)
        answer.pending = pending is not None and not pending.version.publish_when_ready
        answer.created, answer.state = known is None, record.current_state
    return answer


def _replaced(site: Site, session: Session, user: User, slug: str) -> Listing | None:
    named = col(ChallengeRecord.slug) == slug
    for listing in site.library.listings(session, named, access.managed_challenges(user)):
        return listing
    if site.library.by_slug(session, slug):
        raise ConflictError(f"The name {slug} is taken. Use another.")
    return None


def _check(site: Site, slug: str, content: bytes) -> CheckReport:
    settings = site.settings
    try:
        with tempfile.TemporaryDirectory(prefix="heldout-upload-") as scratch:
            folder = unpack_zip(content, Path(scratch), slug)
            return check_folder(folder, site.sandbox, data=settings.data, sources=settings.sources)
    except OSError as error:
        raise UnavailableError(f"The site cannot unpack the zip: {error.strerror}.") from error


def _with_rows(site: Site, challenge: Challenge, *, download: bool) -> Challenge:
    source = challenge.config.source
    if challenge.dataset is not None or source is None:
        return challenge
    try:
        content = find_source(source, site.settings.data, site.settings.sources, download)
    except OSError as error:
        raise UnavailableError(f"Cannot use {source.file}: {error.strerror}.") from error
    if content is None:
        return challenge
    return replace(challenge, dataset=generate_rows(challenge.sheet, content, site.sandbox))


def fetch(site: Site, user: User, slug: str) -> None:
    """Download a challenge's source and build its rows. It can be graded when this returns."""
    with site.database.read() as session:
        listing = access.find_managed_challenge(site, session, user, slug)
    if listing.live.has_rows:
        return
    challenge = _fetched(site, listing)
    with site.database.write() as session:
        hold(session, f"slug:{slug}")
        now = access.find_managed_challenge(site, session, user, slug)
        if now.live.has_rows:  # whoever watches its folder was quicker
            return
        if now.live.sheet != listing.live.sheet:
            raise ConflictError(f"{slug} changed during the download. Fetch again.")
        record = now.record
        whereabouts = record.folder, record.removed
        publishing.install(site, session, challenge, Origin(record.origin), State(record.state))
        record.folder, record.removed = whereabouts


def _fetched(site: Site, listing: Listing) -> Challenge:
    settings, folder = site.settings, Path(listing.record.folder)
    if listing.record.folder and folder.is_dir():
        fetch_rows(folder, settings.data, site.sandbox, sources=settings.sources, download=True)
        return load_challenge(folder, fetched_rows_folder(settings.data, listing.slug))
    challenge = _with_rows(site, Challenge(listing.slug, listing.live.sheet, None), download=True)
    report = check_challenge(challenge, site.sandbox)  # its upload could not, without rows
    if not report.ok:
        raise BrokenChallengeError(listing.slug, report.problems)
    return challenge
