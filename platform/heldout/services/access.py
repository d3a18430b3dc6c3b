"""Who sees and does what. Pages, API and exports all ask here."""

from dataclasses import dataclass
from datetime import datetime
from difflib import get_close_matches

from sqlalchemy import ColumnElement, true
from sqlmodel import Session, col, or_, select

from heldout import clock
from heldout.catalog.challenge import rows_missing
from heldout.errors import ConflictError, ForbiddenError, NotFoundError, NotSignedInError
from heldout.records.course_tables import Assignment, Course, CourseRole, Member
from heldout.records.library import Listing
from heldout.records.members import membership
from heldout.records.schedules import Schedule, schedule_of, schedules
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
    """Drafts are for instructors. An assignment is for its course: learners once it opens."""
    public = ~col(ChallengeRecord.private)
    released = col(ChallengeRecord.state) != State.DRAFT
    if viewer is None:
        return public & released
    assigned = (
        select(Assignment.challenge_id)
        .join(Member, col(Member.course_id) == Assignment.course_id)
        .where(Member.user_id == viewer.id, ~col(Member.dropped))
        .where(or_(Member.role != CourseRole.LEARNER, Assignment.opens_at <= clock.now()))
    )
    within_reach = public | col(ChallengeRecord.id).in_(assigned)
    return within_reach & (true() if viewer.is_instructor else released)


def managed_challenges(user: User) -> ColumnElement[bool]:
    """Those whose settings, versions and learners' work this instructor is in charge of."""
    require_instructor(user)
    taught = (
        select(Assignment.challenge_id)
        .join(Member, col(Member.course_id) == Assignment.course_id)
        .where(
            Member.user_id == user.id, Member.role == CourseRole.INSTRUCTOR, ~col(Member.dropped)
        )
    )
    return ~col(ChallengeRecord.private) | col(ChallengeRecord.id).in_(taught)


def find_challenge(site: Site, session: Session, viewer: Viewer, slug: str) -> Listing:
    """A challenge that the viewer may not see is as absent as one that does not exist."""
    listing = site.library.by_slug(session, slug)
    if listing and not listing.record.private and listing.record.state != State.DRAFT:
        return listing  # as for any visitor, and quicker than the whole rule
    return _find(site, session, visible_challenges(viewer), slug)


def find_managed_challenge(site: Site, session: Session, user: User, slug: str) -> Listing:
    return _find(site, session, managed_challenges(user), slug)


def _find(site: Site, session: Session, allowed: ColumnElement[bool], slug: str) -> Listing:
    for listing in site.library.listings(session, allowed, col(ChallengeRecord.slug) == slug):
        return listing
    known = [listing.slug for listing in site.library.listings(session, allowed)]
    close = get_close_matches(slug[:100], known, n=1)
    advice = f" Did you mean {close[0]}?" if close else ""
    raise NotFoundError(f"There is no challenge {slug[:100]}.{advice}")


@dataclass(frozen=True)
class Seat:
    """A user's place in a course."""

    course: Course
    member: Member
    user: User

    @property
    def is_staff(self) -> bool:
        return self.member.is_staff

    @property
    def may_configure(self) -> bool:
        return self.member.role == CourseRole.INSTRUCTOR and self.user.is_instructor


def find_seat(session: Session, user: User, course_id: int) -> Seat:
    member = membership(session, course_id, user.id)
    if member is None or member.dropped:
        raise NotFoundError("You are in no such course.")
    return Seat(session.get_one(Course, course_id), member, user)


def find_staff_seat(session: Session, user: User, course_id: int) -> Seat:
    seat = find_seat(session, user, course_id)
    if not seat.is_staff:
        raise ForbiddenError("Only the course's staff may see that.")
    return seat


def find_instructors_seat(session: Session, user: User, course_id: int) -> Seat:
    seat = find_seat(session, user, course_id)
    if not seat.may_configure:
        raise ForbiddenError("Only the course's instructors may do that.")
    return seat


def as_assigned(session: Session, user: User, listing: Listing) -> tuple[Schedule, Member] | None:
    """The assignment's rules, if they bind this user. Staff are not bound."""
    schedule = schedule_of(session, listing.record)
    if schedule is None:
        return None
    member = find_seat(session, user, schedule.course.id).member
    return None if member.is_staff else (schedule, member)


def require_open(listing: Listing) -> None:
    """The challenge takes code."""
    if listing.record.current_state == State.ARCHIVED:
        raise ConflictError(f"{listing.slug} is archived, and takes no more code.")
    if not listing.live.has_rows:
        raise rows_missing(listing.slug)


def require_in_time(session: Session, user: User, listing: Listing, received_at: datetime) -> None:
    if assigned := as_assigned(session, user, listing):
        schedule, member = assigned
        if schedule.days_late(member, received_at) is None:
            closed = schedule.spell(schedule.closes(member))
            raise ConflictError(f"This assignment closed on {closed}. Practice runs still work.")


def may_see_work(session: Session, user: User, work: Submission | PracticeRun) -> bool:
    if work.user_id == user.id:
        return True
    if isinstance(work, PracticeRun):
        return False
    schedule = schedule_of(session, session.get_one(ChallengeRecord, work.challenge_id))
    return user.is_instructor if schedule is None else _is_staff(session, user, schedule)


def require_solution_revealed(site: Site, session: Session, user: User, listing: Listing) -> None:
    """The reference and the true curve stay hidden while they would solve an assignment."""
    if user.is_instructor and not as_assigned(session, user, listing):
        return
    own = schedule_of(session, listing.record)
    family = own.assignment.original_id if own else listing.id
    running = {
        each.assignment.challenge_id: each for each in schedules(session) if not each.is_over
    }
    for other in site.library.listings(session, col(ChallengeRecord.id).in_(running)):
        schedule, reference = running[other.id], other.live.sheet.reference
        # A copy made with `heldout challenge redraw` is known only by its reference.
        alike = reference is not None and reference == listing.live.sheet.reference
        related = alike or schedule.assignment.original_id == family
        if related and not _is_staff(session, user, schedule):
            raise ForbiddenError(
                "The solution is hidden while a course has this challenge assigned."
            )


def _is_staff(session: Session, user: User, schedule: Schedule) -> bool:
    member = membership(session, schedule.course.id, user.id)
    return member is not None and member.is_staff and not member.dropped
