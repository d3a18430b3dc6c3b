"""Who is in a course."""

import secrets
import unicodedata
from collections.abc import Collection

from sqlalchemy import ColumnElement
from sqlmodel import Session, col, select

from heldout.errors import ForbiddenError
from heldout.records.accounts import same_join_code
from heldout.records.course_tables import Assignment, Course, CourseRole, Member
from heldout.records.database import hold
from heldout.records.tables import User

COLOURS = (
    "Amber Azure Cobalt Copper Coral Crimson Golden Indigo Ivory Jade Olive Silver Teal Violet"
)
ANIMALS = "Badger Crane Falcon Gecko Heron Ibex Kestrel Lynx Marten Newt Orca Otter Puffin Wren"

IS_LEARNER: ColumnElement[bool] = (col(Member.role) == CourseRole.LEARNER) & ~col(Member.dropped)


def hold_course(session: Session, course_id: int) -> None:
    hold(session, f"course:{course_id}")


def membership(session: Session, course_id: int, user_id: int) -> Member | None:
    """Dropped or not."""
    own = select(Member).where(Member.course_id == course_id, Member.user_id == user_id)
    return session.exec(own).first()


def alphabetical(member: Member) -> tuple[str, int]:
    """With É among the Es."""
    return unicodedata.normalize("NFKD", member.name.casefold()), member.id


def learners(session: Session, course_id: int) -> list[Member]:
    """By name, with the roster's rows that nobody has claimed."""
    found = session.exec(select(Member).where(Member.course_id == course_id, IS_LEARNER))
    return sorted(found, key=alphabetical)


def pseudonyms_in_use(session: Session, course_id: int) -> set[str]:
    return set(session.exec(select(Member.pseudonym).where(Member.course_id == course_id)))


def new_pseudonym(in_use: Collection[str]) -> str:
    """Drawn at random, so that it says nothing of name or order of joining."""
    while True:
        colour, animal = (secrets.choice(words.split()) for words in (COLOURS, ANIMALS))
        pseudonym = f"{colour} {animal} {secrets.randbelow(900) + 100}"
        if pseudonym not in in_use:
            return pseudonym


def course_with_code(session: Session, typed: str) -> Course | None:
    joinable = session.exec(select(Course).where(col(Course.join_code).is_not(None)))
    return next((each for each in joinable if same_join_code(typed, each.join_code or "")), None)


def enrol(
    session: Session, course_id: int, user: User, role: CourseRole = CourseRole.LEARNER
) -> Member:
    """A member already keeps their role."""
    hold_course(session, course_id)
    member = membership(session, course_id, user.id)
    if member is None:
        pseudonym = new_pseudonym(pseudonyms_in_use(session, course_id))
        member = Member(
            course_id=course_id, user_id=user.id, role=role, name=user.name, pseudonym=pseudonym
        )
        session.add(member)
        session.flush()
    elif member.dropped:
        raise ForbiddenError("You were removed from this course. Ask its instructor.")
    return member


def board_names(session: Session, course: Course) -> dict[int, str]:
    """By user id. Pseudonyms hold for staff too: boards get projected and exports get shared."""
    shown = Member.pseudonym if course.pseudonyms else User.name
    query = select(User.id, shown).select_from(Member).join(User)
    return dict(session.exec(query.where(Member.course_id == course.id, IS_LEARNER)).all())


def ranked_users(session: Session, challenge_id: int, user_id: int | None) -> set[int | None]:
    """The learners of the course that has this challenge assigned: all, or one if they are one."""
    query = (
        select(Member.user_id)
        .join(Assignment, col(Assignment.course_id) == Member.course_id)
        .where(Assignment.challenge_id == challenge_id, IS_LEARNER)
    )
    return set(session.exec(query if user_id is None else query.where(Member.user_id == user_id)))
