"""Submitting code, and reading what became of it."""

from collections.abc import Sequence
from datetime import datetime
from typing import Any

from sqlalchemy import bindparam
from sqlalchemy.orm import defer
from sqlmodel import Session, col, insert, select

from heldout.dispatch.queue import add_jobs
from heldout.errors import ConflictError, NotFoundError
from heldout.grading.precheck import is_quick_to_read, precheck
from heldout.grading.results import Verdict
from heldout.records.database import hold
from heldout.records.library import Listing
from heldout.records.standings import points_by_submission, reviewed
from heldout.records.tables import JobKind, Review, Submission, User
from heldout.services import access, quota
from heldout.services.site import Site
from heldout.services.waiting import Work, unfinished

HISTORY_PAGE = 100
REVIEW_MESSAGES = {
    (Review.CLEARED, Verdict.PASSED): "An instructor looked at this submission and cleared it.",
    (Review.REJECTED, Verdict.HELD): "An instructor rejected this submission. It does not count.",
}

_ADD = insert(Submission).returning(col(Submission.id))
_BY_ID = select(Submission).where(Submission.id == bindparam("id"))
_BY_KEY = select(Submission).where(
    Submission.user_id == bindparam("user"), Submission.request_key == bindparam("key")
)


class SubmissionView(Work):
    challenge: str
    received_at: datetime
    verdict: Verdict | None = None
    score: float | None = None
    points: int = 0  # that this submission earned; a challenge gives them once
    message: str = ""
    line: int | None = None
    counts: bool = True  # as an attempt
    review: Review | None = None


def submit(
    site: Site, user: User, slug: str, code: str, received_at: datetime, request_key: str | None
) -> SubmissionView:
    """Store the code durably and queue it. The same `request_key` gives the same submission."""
    quota.require_acceptable_code(code)
    refusal = precheck(code)
    with site.database.write() as session:
        hold(session, f"user:{user.id}")
        listing = access.find_challenge(site, session, user, slug)
        if request_key and (earlier := _sent_before(session, user, listing, code, request_key)):
            return describe(site, session, [listing], [earlier])[0]
        access.require_open(listing)
        access.require_in_time(session, user, listing, received_at)
        row: dict[str, Any] = {
            "user_id": user.id,
            "challenge_id": listing.id,
            "code": code,
            "request_key": request_key,
            "received_at": received_at,
        }
        if refusal is not None or not is_quick_to_read(code):  # which the grader may yet refuse
            quota.require_free_submission_rate(site, session, user, listing)
        if refusal is not None:
            refused = Submission(
                **row, counts=False, graded_at=received_at, version_id=listing.live.version.id
            )
            session.add(refused.sqlmodel_update(refusal))
            session.flush()
            return describe(site, session, [listing], [refused])[0]
        quota.require_attempt(site, session, user, listing)
        quota.require_queue_room(site, session, user)
        number = session.connection().execute(_ADD, row).scalar_one()
        add_jobs(session, site.dispatcher, JobKind.SUBMIT, [(number, user.id)])
    return SubmissionView(
        id=number, status="queued", challenge=listing.slug, received_at=received_at
    )


def _sent_before(
    session: Session, user: User, listing: Listing, code: str, key: str
) -> Submission | None:
    earlier = session.exec(_BY_KEY, params={"user": user.id, "key": key}).first()
    if earlier and (earlier.challenge_id, earlier.code) != (listing.id, code):
        raise ConflictError("That Idempotency-Key was used for another submission.")
    return earlier


def find_submission(session: Session, user: User, submission_id: int) -> Submission:
    submission = session.exec(_BY_ID, params={"id": submission_id}).first()
    if submission is None or not access.may_see_work(session, user, submission):
        raise NotFoundError(f"You have no submission {submission_id}.")
    return submission


def view_submission(site: Site, user: User, submission_id: int) -> SubmissionView:
    with site.database.read() as session:
        submission = find_submission(session, user, submission_id)
        listing = site.library.by_id(session, submission.challenge_id)
        return describe(site, session, [listing], [submission])[0]


def submitted_code(site: Site, user: User, submission_id: int) -> str:
    with site.database.read() as session:
        return find_submission(session, user, submission_id).code


def history(
    site: Site, user: User, slug: str | None = None, before: int | None = None
) -> list[SubmissionView]:
    """A page of the user's own submissions, newest first, with ids under `before`."""
    with site.database.read() as session:
        if slug is None:
            listings = site.library.listings(session, access.visible_challenges(user))
        else:
            listings = [access.find_challenge(site, session, user, slug)]
        query = select(Submission).where(
            Submission.user_id == user.id,
            col(Submission.challenge_id).in_([listing.id for listing in listings]),
        )
        if before is not None:
            query = query.where(Submission.id < before)
        newest = query.order_by(col(Submission.id).desc()).limit(HISTORY_PAGE)
        found = session.exec(newest.options(defer(Submission.code))).all()  # type: ignore[arg-type]
        return describe(site, session, listings, found)


def describe(
    site: Site, session: Session, listings: Sequence[Listing], submissions: Sequence[Submission]
) -> list[SubmissionView]:
    """One user's submissions as they may see them: rounded, and with no final score."""
    by_id = {listing.id: listing for listing in listings}
    scored = any(each.score is not None for each in submissions)
    earned = points_by_submission(session, submissions[0].user_id) if scored else {}
    return [
        _view(site, session, by_id[each.challenge_id], each, earned.get(each.id, 0))
        for each in submissions
    ]


def _view(
    site: Site, session: Session, listing: Listing, submission: Submission, points: int
) -> SubmissionView:
    known = {"challenge": listing.slug, "received_at": submission.received_at}
    verdict = reviewed(submission.verdict, submission.review)
    if verdict is None:
        waiting = unfinished(site, session, JobKind.SUBMIT, submission.id)
        return SubmissionView.model_validate(waiting.model_dump() | known)
    review = Review(submission.review) if submission.review else None
    message = submission.message
    if review is not None:
        message = REVIEW_MESSAGES.get((review, Verdict(verdict)), message)
    return SubmissionView(
        id=submission.id,
        status="done",
        challenge=listing.slug,
        received_at=submission.received_at,
        verdict=Verdict(verdict),
        score=None if submission.score is None else listing.live.metric.shown(submission.score),
        points=points,
        message=message,
        line=submission.line,
        counts=submission.counts,
        review=review,
    )
