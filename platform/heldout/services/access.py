"""Who sees and does what. Pages, API and exports all ask here."""

from difflib import get_close_matches

from sqlalchemy import ColumnElement, true
from sqlmodel import Session, col

from heldout.catalog.challenge import rows_missing
from heldout.errors import ConflictError, ForbiddenError, NotFoundError, NotSignedInError
from heldout.records.library import Listing
from heldout.records.tables import ChallengeRecord, PracticeRun, State, Submission, User
from heldout.services.site import Site

Viewer = User | None  # None is a visitor


def require_user(viewer: Viewer) -> User:
    if viewer is None:
        raise NotSignedInError("Sign in first.")
    return viewer


def require_instructor(viewer: Viewer) -> User:
    user = require_user(viewer)
    if not user.is_instructor:
        raise ForbiddenError("Only an instructor may do that.")
    return user


def visible_challenges(viewer: Viewer) -> ColumnElement[bool]:
    if viewer is not None and viewer.is_instructor:
        return true()
    return (col(ChallengeRecord.state) != State.DRAFT) & ~col(ChallengeRecord.private)


def find_challenge(site: Site, session: Session, viewer: Viewer, slug: str) -> Listing:
    """A challenge that the viewer may not see is as absent as one that does not exist."""
    visible = visible_challenges(viewer)
    for listing in site.library.listings(session, visible, col(ChallengeRecord.slug) == slug):
        return listing
    known = [listing.slug for listing in site.library.listings(session, visible)]
    close = get_close_matches(slug[:100], known, n=1)
    advice = f" Did you mean {close[0]}?" if close else ""
    raise NotFoundError(f"There is no challenge {slug[:100]}.{advice}")


def require_open(session: Session, user: User, listing: Listing) -> None:
    """The challenge takes this user's code."""
    if listing.record.current_state == State.ARCHIVED:
        raise ConflictError(f"{listing.slug} is archived, and takes no more code.")
    if not listing.live.has_rows:
        raise rows_missing(listing.slug)


def may_see_work(session: Session, user: User, work: Submission | PracticeRun) -> bool:
    if work.user_id == user.id:
        return True
    return isinstance(work, Submission) and user.is_instructor


def require_solution_revealed(session: Session, user: User, listing: Listing) -> None:
    """The reference and the true curve may be shown to this user."""
    if listing.record.private and not user.is_instructor:
        raise ForbiddenError("The solution stays hidden while this is an assignment.")
