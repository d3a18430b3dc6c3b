"""Submitting code, and reading what became of it."""

from datetime import datetime

from sqlalchemy.orm import defer
from sqlmodel import Session, col, select

from heldout import clock
from heldout.dispatch.queue import add_jobs
from heldout.errors import ConflictError, NotFoundError
from heldout.grading.precheck import precheck
from heldout.grading.results import Verdict
from heldout.records.database import hold
from heldout.records.library import Listing
from heldout.records.standings import reviewed
from heldout.records.tables import JobKind, QueuedJob, Review, Standing, Submission, User
from heldout.services import access, quota
from heldout.services.site import Site
from heldout.services.waiting import Work, unfinished

HISTORY_PAGE = 100
REVIEW_MESSAGES = {
    (Review.CLEARED, Verdict.PASSED): "An instructor looked at this submission and cleared it.",
    (Review.REJECTED, Verdict.HELD): "An instructor rejected this submission. It does not count.",
}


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


def submit(site: Site, user: User, slug: str, code: str, request_key: str | None = None) -> int:
    """Store the code durably and queue it. The same `request_key` gives the same submission."""
    received_at = clock.now()
    quota.require_acceptable_code(code)
    refusal = precheck(code)
    with site.database.write() as session:
        hold(session, f"user:{user.id}")
        listing = access.find_challenge(site, session, user, slug)
        if request_key and (earlier := _sent_before(session, user, listing, code, request_key)):
            return earlier
        access.require_open(listing)
        access.require_in_time(session, user, listing, received_at)
        submission = Submission(
            user_id=user.id,
            challenge_id=listing.id,
            code=code,
            request_key=request_key,
            received_at=received_at,
        )
        if refusal is None:
            quota.require_attempt(site, session, user, listing)
            quota.require_queue_room(site, session, user)
        else:
            quota.require_free_submission_rate(site, session, user, listing)
            submission.sqlmodel_update(refusal)
            submission.counts, submission.graded_at = False, received_at
            submission.version_id = listing.live.version.id
        session.add(submission)
        session.flush()
        if refusal is None:
            job = QueuedJob(kind=JobKind.SUBMIT, user_id=user.id, subject_id=submission.id)
            add_jobs(session, site.dispatcher, job)
        return submission.id


def _sent_before(session: Session, user: User, listing: Listing, code: str, key: str) -> int | None:
    earlier = session.exec(
        select(Submission).where(Submission.user_id == user.id, Submission.request_key == key)
    ).first()
    if earlier and (earlier.challenge_id, earlier.code) != (listing.id, code):
        raise ConflictError("That Idempotency-Key was used for another submission.")
    return earlier.id if earlier else None


def find_submission(session: Session, user: User, submission_id: int) -> Submission:
    submission = session.get(Submission, submission_id)
    if submission is None or not access.may_see_work(session, user, submission):
        raise NotFoundError(f"You have no submission {submission_id}.")
    return submission


def view_submission(site: Site, user: User, submission_id: int) -> SubmissionView:
    with site.database.read() as session:
        submission = find_submission(session, user, submission_id)
        listing = site.library.by_id(session, submission.challenge_id)
        return describe(site, session, listing, [submission])[0]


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
        views = [
            view
            for listing in listings
            for view in describe(
                site, session, listing, [each for each in found if each.challenge_id == listing.id]
            )
        ]
        return sorted(views, key=lambda view: -view.id)


def describe(
    site: Site, session: Session, listing: Listing, submissions: list[Submission]
) -> list[SubmissionView]:
    """Submissions to one challenge as their authors may see them: rounded, and no final score."""
    earned: dict[int | None, int] = {}
    if solvers := {each.user_id for each in submissions if each.score is not None}:
        theirs = (Standing.board == listing.id, col(Standing.user_id).in_(solvers))
        earned = dict(
            session.exec(select(Standing.solved_by, Standing.points).where(*theirs)).all()
        )
    return [_view(site, session, listing, each, earned.get(each.id, 0)) for each in submissions]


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
