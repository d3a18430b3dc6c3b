"""An instructor's decision on a held submission."""

from sqlmodel import Session

from heldout.errors import ConflictError
from heldout.grading.results import Verdict
from heldout.records import standings, versions
from heldout.records.library import Listing
from heldout.records.tables import ChallengeRecord, Review, Submission, User
from heldout.services import access, submissions
from heldout.services.site import Site


def find_managed_submission(
    site: Site, session: Session, user: User, submission_id: int
) -> tuple[Listing, Submission]:
    submission = submissions.find_submission(session, user, submission_id)
    slug = session.get_one(ChallengeRecord, submission.challenge_id).slug
    return access.find_managed_challenge(site, session, user, slug), submission


def is_reviewable(verdict: str | None, review: str | None) -> bool:
    """A decision outlasts a rejudge, so it can be changed even once the verdict has."""
    return verdict == Verdict.HELD or review is not None


def decide(site: Site, user: User, submission_id: int, review: Review | None) -> None:
    """None takes the decision back."""
    with site.database.write() as session:
        found, submission = find_managed_submission(site, session, user, submission_id)
        versions.hold_challenge(session, found.id)
        session.refresh(submission)
        listing = site.library.by_id(session, found.id)
        if not is_reviewable(submission.verdict, submission.review):
            raise ConflictError(f"Submission {submission_id} is not held.")
        submission.review = review
        session.flush()
        standings.recount(session, listing, submission.user_id)
        if pending := site.library.pending(session, listing.record):
            versions.change(session, pending)  # who gains or loses must be worked out again
