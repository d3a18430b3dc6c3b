"""The tables of courses. No grade is stored: grades follow from submissions and these rules."""

from datetime import datetime
from enum import StrEnum

from sqlalchemy import UniqueConstraint
from sqlmodel import Field, SQLModel

from heldout import clock
from heldout.records.tables import NEVER_REUSE_IDS, Numbered


class Course(Numbered, table=True):
    name: str
    time_zone: str
    join_code: str | None = Field(unique=True)  # none when only the roster admits
    pseudonyms: bool = False


class CourseRole(StrEnum):
    LEARNER = "learner"
    ASSISTANT = "assistant"
    INSTRUCTOR = "instructor"


class Member(Numbered, table=True):
    __table_args__ = (UniqueConstraint("course_id", "user_id"), NEVER_REUSE_IDS)

    course_id: int = Field(foreign_key="course.id")
    user_id: int | None = Field(default=None, foreign_key="account.id", index=True)
    claim_secret: str | None = Field(default=None, unique=True)  # until a user claims the row
    role: str = CourseRole.LEARNER
    dropped: bool = False  # kept, with their work, in case they come back
    pseudonym: str
    on_roster: bool = False
    name: str
    email: str = ""
    student_id: str = ""
    login: str = ""
    section: str = ""

    @property
    def is_staff(self) -> bool:
        return self.role != CourseRole.LEARNER


class Assignment(Numbered, table=True):
    """Each has a challenge of its own, private to its course."""

    __table_args__ = NEVER_REUSE_IDS

    course_id: int = Field(foreign_key="course.id", index=True)
    challenge_id: int = Field(foreign_key="challenge.id", unique=True)
    original_id: int = Field(foreign_key="challenge.id")  # what it is a copy of, or itself
    opens_at: datetime
    due_at: datetime
    attempt_limit: int | None = None
    late_days: int = 0  # for how long late work is taken
    late_percent: float = 0  # lost for each day begun


class Extension(SQLModel, table=True):
    assignment_id: int = Field(foreign_key="assignment.id", primary_key=True)
    member_id: int = Field(foreign_key="member.id", primary_key=True)
    due_at: datetime


class Choice(SQLModel, table=True):
    """The submission that a learner wants ranked on the final rows."""

    assignment_id: int = Field(foreign_key="assignment.id", primary_key=True)
    user_id: int = Field(foreign_key="account.id", primary_key=True)
    submission_id: int = Field(foreign_key="submission.id")


class Override(Numbered, table=True):
    """The latest one holds; the earlier ones are its history."""

    __tablename__ = "grade_override"

    assignment_id: int = Field(foreign_key="assignment.id", index=True)
    member_id: int = Field(foreign_key="member.id")
    grade: float | None  # none withdraws the override before it
    reason: str
    author_id: int = Field(foreign_key="account.id")
    made_at: datetime = Field(default_factory=clock.now)
