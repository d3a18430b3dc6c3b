"""Learners' submissions as an instructor reads them. No final score is ever loaded here."""

from dataclasses import dataclass
from datetime import datetime

from sqlalchemy import ColumnElement, select
from sqlmodel import Session, col, func

from heldout.catalog.challenge import Sheet
from heldout.grading.metrics import METRICS
from heldout.grading.results import Verdict
from heldout.records import accounts
from heldout.records.library import Listing
from heldout.records.tables import OtherResult, Stage, Submission, User, Version
from heldout.services import access
from heldout.services.site import Site
from heldout.services.teach.paging import PAGE_SIZE, Page, rows_before
from heldout.services.teach.review import find_managed_submission, is_reviewable

IS_HELD = col(Submission.verdict) == Verdict.HELD
AWAITS_REVIEW = IS_HELD & col(Submission.review).is_(None)


@dataclass(frozen=True)
class Entry:
    id: int
    user_id: int
    user: str
    verdict: str | None  # the grader's, whatever the review
    review: str | None
    received_at: datetime
    score: float | None
    listing: Listing


@dataclass(frozen=True)
class Result:
    """What a version other than the live one made of a submission."""

    is_pending: bool
    version_made_at: datetime
    metric: str
    verdict: str | None
    score: float | None
    message: str


@dataclass(frozen=True)
class Detail:
    entry: Entry
    code: str
    message: str
    line: int | None
    reviewable: bool
    other_results: list[Result]
    same_author: Page[Entry]


def submissions_to(
    site: Site, user: User, slug: str, page: int, verdict: Verdict | None, author: str
) -> Page[Entry]:
    """`author` is a name or, when nobody has that name, part of one."""
    with site.database.read() as session:
        listing = access.find_managed_challenge(site, session, user, slug)
        conditions = [col(Submission.verdict) == verdict] if verdict else []
        if key := accounts.name_key(author):
            named = accounts.find_user(session, author)
            alike = select(col(User.id)).where(col(User.name_key).contains(key, autoescape=True))
            authors = col(Submission.user_id)
            conditions.append(authors == named.id if named else authors.in_(alike))
        return _page(session, [listing], page, *conditions)


def held_submissions(site: Site, user: User, page: int, *, decided: bool) -> Page[Entry]:
    condition = IS_HELD & col(Submission.review).is_not(None) if decided else AWAITS_REVIEW
    return _across_challenges(site, user, page, condition)


def submissions_by(site: Site, user: User, author_id: int, page: int) -> Page[Entry]:
    return _across_challenges(site, user, page, col(Submission.user_id) == author_id)


def _across_challenges(
    site: Site, user: User, page: int, condition: ColumnElement[bool]
) -> Page[Entry]:
    with site.database.read() as session:
        listings = site.library.listings(session, access.managed_challenges(user))
        return _page(session, listings, page, condition)


def view_work(site: Site, user: User, submission_id: int) -> Detail:
    with site.database.read() as session:
        listing, submission = find_managed_submission(site, session, user, submission_id)
        return Detail(
            _entries(session, [listing], [submission_id])[0],
            submission.code,
            submission.message,
            submission.line,
            is_reviewable(submission.verdict, submission.review),
            _other_results(session, submission_id),
            _page(session, [listing], 1, col(Submission.user_id) == submission.user_id),
        )


def _page(
    session: Session, listings: list[Listing], page: int, *conditions: ColumnElement[bool]
) -> Page[Entry]:
    """Newest first. The ids come from an index, so that only the rows shown are read."""
    chosen = (col(Submission.challenge_id).in_([each.id for each in listings]), *conditions)
    total = session.execute(select(func.count()).where(*chosen)).scalar_one()
    newest = select(col(Submission.id)).where(*chosen).order_by(col(Submission.id).desc())
    ids = list(session.scalars(newest.offset(rows_before(page)).limit(PAGE_SIZE)))
    return Page(_entries(session, listings, ids), total, page)


def _entries(session: Session, listings: list[Listing], ids: list[int]) -> list[Entry]:
    by_id = {listing.id: listing for listing in listings}
    query = (
        select(
            col(Submission.id),
            col(Submission.user_id),
            col(User.name),
            col(Submission.verdict),
            col(Submission.review),
            col(Submission.received_at),
            col(Submission.score),
            col(Submission.challenge_id),
        )
        .join_from(Submission, User)
        .where(col(Submission.id).in_(ids))
        .order_by(col(Submission.id).desc())
    )
    entries = []
    for row in session.connection().execute(query):
        listing = by_id[row.challenge_id]
        score = None if row.score is None else listing.live.metric.shown(row.score)
        entries.append(
            Entry(
                row.id,
                row.user_id,
                row.name,
                row.verdict,
                row.review,
                row.received_at,
                score,
                listing,
            )
        )
    return entries


def _other_results(session: Session, submission_id: int) -> list[Result]:
    query = (
        select(Version, col(OtherResult.verdict), col(OtherResult.score), col(OtherResult.message))
        .join_from(Version, OtherResult)
        .where(col(OtherResult.submission_id) == submission_id)
        .order_by(col(Version.id).desc())
    )
    results = []
    for version, verdict, score, message in session.execute(query):
        metric = METRICS[Sheet.model_validate_json(version.sheet).config.metric]
        shown = None if score is None else metric.shown(score)
        is_pending = version.stage == Stage.PENDING
        results.append(
            Result(is_pending, version.created_at, metric.label, verdict, shown, message)
        )
    return results
