"""Grades as staff and learners see them, and overriding one."""

from dataclasses import dataclass
from math import ceil

from sqlmodel import Session, col, select

from heldout.errors import InvalidError
from heldout.records import members
from heldout.records.course_tables import Assignment, Choice, Member, Override
from heldout.records.schedules import schedules
from heldout.records.tables import Submission, User
from heldout.services import access, submissions
from heldout.services.access import Seat
from heldout.services.courses.assigning import find_schedule
from heldout.services.courses.grades import Grade, Task, grades, with_challenges
from heldout.services.courses.people import find_member
from heldout.services.site import Site
from heldout.services.submissions import SubmissionView

PAGE_SIZE = 100
MAX_GRADE = 1_000_000
MAX_REASON_LENGTH = 1000


@dataclass(frozen=True)
class Row:
    member: Member
    grades: tuple[Grade, ...]

    @property
    def total(self) -> float:
        return round(sum(grade.points or 0 for grade in self.grades), 2)


@dataclass(frozen=True)
class Gradebook:
    seat: Seat
    tasks: list[Task]
    rows: list[Row]
    pages: int = 1


def course_tasks(site: Site, session: Session, seat: Seat) -> list[Task]:
    """Learners know only of those that have opened."""
    found = schedules(session, col(Assignment.course_id) == seat.course.id)
    return with_challenges(
        site.library, session, [each for each in found if each.has_opened or seat.is_staff]
    )


def find_task(site: Site, session: Session, seat: Seat, assignment_id: int) -> Task:
    return with_challenges(site.library, session, [find_schedule(session, seat, assignment_id)])[0]


def view_task(site: Site, seat: Seat, assignment_id: int) -> Task:
    with site.database.read() as session:
        return find_task(site, session, seat, assignment_id)


def gradebook(
    site: Site, user: User, course_id: int, page: int | None = None, search: str = ""
) -> Gradebook:
    """With `page` None, every learner."""
    with site.database.read() as session:
        seat = access.find_staff_seat(session, user, course_id)
        learners = [each for each in members.learners(session, course_id) if _matches(each, search)]
        pages = max(1, ceil(len(learners) / PAGE_SIZE))
        if page is not None:
            learners = learners[(page - 1) * PAGE_SIZE : page * PAGE_SIZE]
        tasks = course_tasks(site, session, seat)
        return Gradebook(seat, tasks, _rows(session, tasks, learners), pages)


def own_gradebook(site: Site, user: User, course_id: int) -> Gradebook:
    """The course's assignments with a learner's own row; staff have none."""
    with site.database.read() as session:
        seat = access.find_seat(session, user, course_id)
        tasks = course_tasks(site, session, seat)
        return Gradebook(seat, tasks, _rows(session, tasks, [] if seat.is_staff else [seat.member]))


def _matches(member: Member, search: str) -> bool:
    details = (
        f"{member.name}\n{member.email}\n{member.student_id}\n{member.login}\n{member.section}"
    )
    return search.strip().casefold() in details.casefold()


def _rows(session: Session, tasks: list[Task], learners: list[Member]) -> list[Row]:
    columns = [grades(session, task, learners) for task in tasks]
    return [Row(member, tuple(cells)) for member, *cells in zip(learners, *columns, strict=True)]


@dataclass(frozen=True)
class Attempt:
    view: SubmissionView
    days_late: int | None
    final_score: float | None  # none before the reveal


@dataclass(frozen=True)
class Record:
    """One learner's work on one assignment."""

    seat: Seat
    task: Task
    member: Member
    grade: Grade
    attempts: list[Attempt]  # newest first
    chosen: int | None  # a submission, if they have picked one
    overrides: list[tuple[Override, str]]  # with each author's name; for staff


def learner_record(
    site: Site, user: User, course_id: int, assignment_id: int, member_id: int
) -> Record:
    with site.database.read() as session:
        seat = access.find_seat(session, user, course_id)
        if member_id != seat.member.id:
            access.find_staff_seat(session, user, course_id)
        member = find_member(session, course_id, member_id)
        task = find_task(site, session, seat, assignment_id)
        choice = session.get(Choice, (task.id, member.user_id or 0))
        history = (
            select(Override, User.name)
            .join(User)
            .where(Override.assignment_id == task.id, Override.member_id == member.id)
            .order_by(col(Override.id).desc())
        )
        return Record(
            seat,
            task,
            member,
            grades(session, task, [member])[0],
            _attempts(site, session, task, member),
            choice.submission_id if choice else None,
            list(session.exec(history)) if seat.is_staff else [],
        )


def _attempts(site: Site, session: Session, task: Task, member: Member) -> list[Attempt]:
    listing = site.library.by_id(session, task.edition.challenge_id)
    own = select(Submission).where(
        Submission.user_id == member.user_id, Submission.challenge_id == listing.id
    )
    sent = list(session.exec(own.order_by(col(Submission.id).desc())))
    return [
        Attempt(
            view,
            task.schedule.days_late(member, each.received_at),
            task.shown_final(each.final_score),
        )
        for each, view in zip(
            sent, submissions.describe(site, session, [listing], sent), strict=True
        )
    ]


def override_grade(
    site: Site,
    user: User,
    course_id: int,
    assignment_id: int,
    member_id: int,
    grade: float | None,
    reason: str,
) -> None:
    """With `grade` None, go back to the grade that the submissions earn."""
    with site.database.write() as session:
        seat = access.find_staff_seat(session, user, course_id)
        assignment = find_schedule(session, seat, assignment_id).assignment
        member = find_member(session, course_id, member_id)
        if not 1 <= len(reason.strip()) <= MAX_REASON_LENGTH:
            raise InvalidError(f"Give a reason, of at most {MAX_REASON_LENGTH:,} characters.")
        if grade is not None and not 0 <= grade <= MAX_GRADE:
            raise InvalidError(f"A grade is from 0 to {MAX_GRADE:,}.")
        session.add(
            Override(
                assignment_id=assignment.id,
                member_id=member.id,
                grade=grade,
                reason=reason.strip(),
                author_id=user.id,
            )
        )
