"""When an assignment is due for whom, and what lateness costs."""

from dataclasses import dataclass
from datetime import datetime
from functools import cached_property

from sqlalchemy import ColumnElement
from sqlmodel import Session, col, select

from heldout import clock
from heldout.records.course_tables import Assignment, Course, Extension, Member
from heldout.records.tables import ChallengeRecord
from heldout.wall_time import days_after, spell


@dataclass(frozen=True)
class Schedule:
    course: Course
    assignment: Assignment
    extensions: dict[int, datetime]  # by member

    def due(self, member: Member) -> datetime:
        """An extension never shortens a deadline."""
        return max(self.assignment.due_at, self.extensions.get(member.id, self.assignment.due_at))

    def closes(self, member: Member) -> datetime:
        return self._end_of_late_days(self.due(member))

    def is_open_to(self, member: Member) -> bool:
        return clock.now() <= self.closes(member)

    @cached_property
    def ends_at(self) -> datetime:
        """From then on nobody can submit, so final scores and the reference may be shown."""
        return self._end_of_late_days(max([self.assignment.due_at, *self.extensions.values()]))

    @property
    def is_over(self) -> bool:
        return clock.now() > self.ends_at

    @property
    def has_opened(self) -> bool:
        return clock.now() >= self.assignment.opens_at

    def days_late(self, member: Member, received_at: datetime) -> int | None:
        """Days begun since the deadline; None once that is more than the policy takes."""
        due = self.due(member)
        for days in range(self.assignment.late_days + 1):
            if received_at <= days_after(due, days, self.course.time_zone):
                return days
        return None

    def late_factor(self, days_late: int) -> float:
        return max(0.0, 1 - days_late * self.assignment.late_percent / 100)

    def spell(self, moment: datetime) -> str:
        return spell(moment, self.course.time_zone)

    def _end_of_late_days(self, due: datetime) -> datetime:
        return days_after(due, self.assignment.late_days, self.course.time_zone)


def schedules(session: Session, *conditions: ColumnElement[bool]) -> list[Schedule]:
    """Of the assignments that meet the conditions, by deadline."""
    order = (col(Assignment.due_at), col(Assignment.id))
    chosen = select(Course, Assignment).join(Assignment).where(*conditions).order_by(*order)
    found = {each.id: Schedule(course, each, {}) for course, each in session.exec(chosen)}
    if found:
        extensions = (
            select(Extension.assignment_id, Extension.member_id, Extension.due_at)
            .join(Member)
            .where(col(Extension.assignment_id).in_(found), ~col(Member.dropped))
        )
        for assignment_id, member_id, due_at in session.exec(extensions):
            found[assignment_id].extensions[member_id] = due_at
    return list(found.values())


def schedule_of(session: Session, challenge: ChallengeRecord) -> Schedule | None:
    if not challenge.private:
        return None
    return next(iter(schedules(session, col(Assignment.challenge_id) == challenge.id)), None)
