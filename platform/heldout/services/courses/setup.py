"""Creating a course, its settings, and finding one's courses."""

from pydantic import BaseModel
from sqlmodel import col, select

from heldout.errors import InvalidError
from heldout.records import members
from heldout.records.accounts import new_join_code
from heldout.records.course_tables import Course, CourseRole, Member
from heldout.records.tables import User
from heldout.services import access
from heldout.services.site import Site
from heldout.wall_time import find_zone

MAX_NAME_LENGTH = 100


class CourseView(BaseModel):
    id: int
    name: str
    time_zone: str
    my_role: CourseRole


def my_courses(site: Site, user: User) -> list[CourseView]:
    """Newest first."""
    with site.database.read() as session:
        own = (
            select(Course, Member.role)
            .join(Member)
            .where(Member.user_id == user.id, ~col(Member.dropped))
            .order_by(col(Course.id).desc())
        )
        return [
            CourseView(
                id=each.id, name=each.name, time_zone=each.time_zone, my_role=CourseRole(role)
            )
            for each, role in session.exec(own)
        ]


def create_course(site: Site, user: User, name: str, time_zone: str) -> int:
    access.require_instructor(user)
    course = Course(
        name=_clean_name(name), time_zone=find_zone(time_zone), join_code=new_join_code()
    )
    with site.database.write() as session:
        session.add(course)
        session.flush()
        members.enrol(session, course.id, user, CourseRole.INSTRUCTOR)
        return course.id


def configure_course(
    site: Site, user: User, course_id: int, name: str, time_zone: str, *, pseudonyms: bool
) -> None:
    """Another time zone moves no deadline: each stays the same instant."""
    with site.database.write() as session:
        course = access.find_instructors_seat(session, user, course_id).course
        course.name, course.time_zone = _clean_name(name), find_zone(time_zone)
        course.pseudonyms = pseudonyms


def set_join_code(site: Site, user: User, course_id: int, *, enabled: bool) -> None:
    """The old code stops working either way."""
    with site.database.write() as session:
        course = access.find_instructors_seat(session, user, course_id).course
        course.join_code = new_join_code() if enabled else None


def _clean_name(name: str) -> str:
    name = " ".join(name.split())
    if not 1 <= len(name) <= MAX_NAME_LENGTH:
        raise InvalidError(f"A course's name has 1 to {MAX_NAME_LENGTH} characters.")
    return name
