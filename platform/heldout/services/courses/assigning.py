"""Giving a course an assignment, and changing its rules."""

from dataclasses import asdict, dataclass
from datetime import datetime
from itertools import count
from typing import Literal

from sqlmodel import Session, col, delete, select

from heldout.authoring.luck import calibrate_final_target
from heldout.authoring.redraw import can_redraw, redraw
from heldout.catalog.challenge import Challenge
from heldout.catalog.folder import MAX_SLUG_LENGTH
from heldout.errors import ConflictError, InvalidError, NotFoundError
from heldout.records import members, standings, versions
from heldout.records.course_tables import Assignment, Choice, Course, Extension, Override
from heldout.records.library import Listing
from heldout.records.schedules import Schedule, schedule_of, schedules
from heldout.records.tables import ChallengeRecord, Origin, Role, State, Submission, User, Version
from heldout.services import access, publishing
from heldout.services.access import Seat
from heldout.services.courses.people import find_member
from heldout.services.site import Site

MAX_LATE_DAYS = 60
MAX_ATTEMPT_LIMIT = 10_000

# Taken over as it is; copied with new secret rows; or copied with rows that others know.
Method = Literal["private", "redrawn", "known_rows"]


class KnownRowsError(ConflictError):
    """The instructor must agree before such a challenge is assigned."""


@dataclass(frozen=True)
class Rules:
    opens_at: datetime
    due_at: datetime
    attempt_limit: int | None = None
    late_days: int = 0
    late_percent: float = 0

    def __post_init__(self) -> None:
        if self.due_at <= self.opens_at:
            raise InvalidError("The deadline must come after the opening time.")
        if self.attempt_limit is not None and not 1 <= self.attempt_limit <= MAX_ATTEMPT_LIMIT:
            raise InvalidError(f"An attempt limit is from 1 to {MAX_ATTEMPT_LIMIT:,}.")
        if not 0 <= self.late_days <= MAX_LATE_DAYS:
            raise InvalidError(f"Late work can be taken for 0 to {MAX_LATE_DAYS} days.")
        if not 0 <= self.late_percent <= 100:
            raise InvalidError("The late penalty is from 0 to 100 per cent a day.")


def assignable(site: Site, user: User) -> list[Listing]:
    with site.database.read() as session:
        listings = site.library.listings(session, access.managed_challenges(user))
    return [
        each
        for each in listings
        if each.live.has_rows and each.record.current_state != State.ARCHIVED
    ]


def assign(
    site: Site,
    user: User,
    course_id: int,
    slug: str,
    rules: Rules,
    *,
    accept_known_rows: bool = False,
) -> int:
    with site.database.read() as session:
        course = access.find_instructors_seat(session, user, course_id).course
        source = access.find_managed_challenge(site, session, user, slug)
        access.require_open(source)
        challenge = site.library.challenge(session, source.live)
        method = _method(session, source, challenge)
    if method == "known_rows" and not accept_known_rows:
        raise KnownRowsError(
            f"The hidden rows of {slug} are public or have been used before, and it has no "
            "generator to draw new ones. Learners could look up the answers."
        )
    if method == "redrawn":
        challenge = redraw(challenge, slug, site.sandbox)  # takes seconds, so in no transaction
    _require_final_target(site, challenge)

    with site.database.write() as session:
        members.hold_course(session, course_id)
        earlier = schedule_of(session, source.record)
        original_id = earlier.assignment.original_id if earlier else source.id
        if schedules(
            session,
            col(Assignment.course_id) == course_id,
            col(Assignment.original_id) == original_id,
        ):
            raise ConflictError(
                f"The course has {challenge.config.title} as an assignment already."
            )
        if method == "private":
            record = _take_over(site, session, source)
        else:
            record = _install_copy(site, session, course, challenge)
        assignment = Assignment(
            course_id=course_id, challenge_id=record.id, original_id=original_id, **asdict(rules)
        )
        session.add(assignment)
        session.flush()
        _set_private(site, session, record, private=True)
        return assignment.id


def _method(session: Session, source: Listing, challenge: Challenge) -> Method:
    if _rows_are_unseen(session, source):
        return "private"
    return "redrawn" if can_redraw(challenge) else "known_rows"


def _rows_are_unseen(session: Session, source: Listing) -> bool:
    if source.record.private or source.record.origin == Origin.BUNDLED or source.live.config.source:
        return False
    twins = select(Version.id).where(
        Version.rows_digest == source.live.version.rows_digest, Version.challenge_id != source.id
    )
    return not session.exec(twins.limit(1)).first() and not _learners_have_submitted(
        session, source.id
    )


def _learners_have_submitted(session: Session, challenge_id: int) -> bool:
    theirs = (
        select(Submission.id)
        .join(User)
        .where(Submission.challenge_id == challenge_id, User.role == Role.LEARNER)
    )
    return session.exec(theirs.limit(1)).first() is not None


def _require_final_target(site: Site, challenge: Challenge) -> None:
    if challenge.rows.final is not None and challenge.config.final_target is None:
        calibrated = calibrate_final_target(challenge, site.sandbox)
        value = "a lenient final_target" if calibrated is None else f"final_target = {calibrated}"
        raise ConflictError(
            f"{challenge.slug} has final rows but no final target. Add {value} to challenge.toml."
        )


def _take_over(site: Site, session: Session, source: Listing) -> ChallengeRecord:
    versions.hold_challenge(session, source.id)
    listing = site.library.by_id(session, source.id)
    if not _rows_are_unseen(session, listing):
        raise ConflictError(f"{source.slug} has just come into use. Try again.")
    listing.record.state = State.PUBLISHED
    return listing.record


def _install_copy(
    site: Site, session: Session, course: Course, source: Challenge
) -> ChallengeRecord:
    stem = f"{source.slug[: MAX_SLUG_LENGTH - 16]}-c{course.id}"
    slugs = (stem if number == 1 else f"{stem}-{number}" for number in count(1))
    slug = next(each for each in slugs if site.library.by_slug(session, each) is None)
    # Learners find it first on the home page, under the course's name.
    config = source.config.model_copy(update={"trail": course.name, "order": 0})
    copy = Challenge(slug, source.sheet.model_copy(update={"config": config}), source.dataset)
    return publishing.install(site, session, copy, Origin.COPY, State.PUBLISHED)


def _set_private(site: Site, session: Session, record: ChallengeRecord, *, private: bool) -> None:
    record.private = private
    session.flush()
    if versions.has_submissions(session, record.id):  # the instructor's own trials
        standings.recount(session, site.library.by_id(session, record.id))
        standings.recount_points(session)


def find_schedule(session: Session, seat: Seat, assignment_id: int) -> Schedule:
    own = (col(Assignment.id) == assignment_id) & (col(Assignment.course_id) == seat.course.id)
    for schedule in schedules(session, own):
        if schedule.has_opened or seat.is_staff:
            return schedule
    raise NotFoundError("The course has no such assignment.")


def _configurable(session: Session, user: User, course_id: int, assignment_id: int) -> Assignment:
    seat = access.find_instructors_seat(session, user, course_id)
    return find_schedule(session, seat, assignment_id).assignment


def change_rules(site: Site, user: User, course_id: int, assignment_id: int, rules: Rules) -> None:
    with site.database.write() as session:
        _configurable(session, user, course_id, assignment_id).sqlmodel_update(asdict(rules))


def withdraw(site: Site, user: User, course_id: int, assignment_id: int) -> None:
    """Undo an assignment that nobody has worked on. Its challenge becomes a draft."""
    with site.database.write() as session:
        assignment = _configurable(session, user, course_id, assignment_id)
        versions.hold_challenge(session, assignment.challenge_id)
        if _learners_have_submitted(session, assignment.challenge_id):
            raise ConflictError("Learners have submitted to this assignment, so it must stay.")
        for table in (Extension, Choice, Override):
            session.exec(delete(table).where(col(table.assignment_id) == assignment_id))
        session.delete(assignment)
        record = session.get_one(ChallengeRecord, assignment.challenge_id)
        record.state = State.DRAFT
        _set_private(site, session, record, private=False)


def extend(
    site: Site,
    user: User,
    course_id: int,
    assignment_id: int,
    member_id: int,
    due_at: datetime | None,
) -> None:
    """Give a learner a later deadline, or with None take it back."""
    with site.database.write() as session:
        assignment = _configurable(session, user, course_id, assignment_id)
        key = {
            "assignment_id": assignment.id,
            "member_id": find_member(session, course_id, member_id).id,
        }
        if due_at is None:
            session.exec(delete(Extension).filter_by(**key))
        elif due_at <= assignment.due_at:
            raise InvalidError("An extension must end after the deadline.")
        else:
            session.merge(Extension(**key, due_at=due_at))
