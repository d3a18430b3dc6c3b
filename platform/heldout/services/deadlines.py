"""What pages and the CLI say of a challenge that is an assignment, or the original of one."""

from datetime import datetime

from pydantic import BaseModel
from sqlmodel import Session, col, select

from heldout import clock
from heldout.records.course_tables import Assignment, Member
from heldout.records.library import Listing
from heldout.records.members import IS_LEARNER
from heldout.records.schedules import Schedule, schedule_of, schedules
from heldout.records.tables import ChallengeRecord, User
from heldout.services import access


class AssignmentNotice(BaseModel):
    id: int
    course_id: int
    course: str
    slug: str  # of the challenge that counts for the course, which may be another than this
    notice: str


class Deadline(BaseModel):
    due_at: datetime
    closed: bool  # to late work too


def own_deadlines(session: Session, user: User) -> dict[int, Deadline]:
    """By challenge id, in the courses where the user is a learner."""
    own = session.exec(select(Member).where(Member.user_id == user.id, IS_LEARNER))
    members = {member.course_id: member for member in own}
    return {
        each.assignment.challenge_id: Deadline(
            due_at=each.due(member := members[each.course.id]), closed=not each.is_open_to(member)
        )
        for each in schedules(session, col(Assignment.course_id).in_(members))
    }


def assignment_notice(session: Session, user: User, listing: Listing) -> AssignmentNotice | None:
    if schedule := schedule_of(session, listing.record):
        member = access.find_seat(session, user, schedule.course.id).member
        return _notice(schedule, listing.slug, describe_deadline(schedule, member))
    own_courses = select(Member.course_id).where(Member.user_id == user.id, IS_LEARNER)
    copied = (col(Assignment.original_id) == listing.id) & col(Assignment.course_id).in_(
        own_courses
    )
    for schedule in schedules(session, copied):
        if schedule.has_opened and not schedule.is_over:
            slug = session.get_one(ChallengeRecord, schedule.assignment.challenge_id).slug
            text = f"Work here does not count for your course. The assignment is {slug}."
            return _notice(schedule, slug, text)
    return None


def _notice(schedule: Schedule, slug: str, text: str) -> AssignmentNotice:
    course = schedule.course
    return AssignmentNotice(
        id=schedule.assignment.id, course_id=course.id, course=course.name, slug=slug, notice=text
    )


def describe_deadline(schedule: Schedule, member: Member) -> str:
    rules, due = schedule.assignment, schedule.due(member)
    when = schedule.spell(due) + (", by extension" if due > rules.due_at else "")
    days = schedule.days_late(member, clock.now())
    closes = schedule.spell(schedule.closes(member))
    if days is None:
        return f"Was due {when}. Closed."
    if days:
        worth = 100 * schedule.late_factor(days)
        return f"Was due {when}. Work sent now is late and earns {worth:g}% of the points."
    if not rules.late_days:
        return f"Due {when}. Late work is not taken."
    cost = f", at {rules.late_percent:g}% off for each day begun" if rules.late_percent else ""
    return f"Due {when}. Late work is taken until {closes}{cost}."
