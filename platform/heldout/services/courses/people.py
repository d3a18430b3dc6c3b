"""Joining a course by code or claim link, and who is in it."""

from dataclasses import dataclass

from sqlmodel import Session, col, select

from heldout.errors import ConflictError, InvalidError, NotFoundError
from heldout.records import accounts, members, standings, versions
from heldout.records.course_tables import (
    Assignment,
    Course,
    CourseRole,
    Extension,
    Member,
    Override,
)
from heldout.records.tables import Role, User
from heldout.services import access
from heldout.services.courses.roster import DETAILS
from heldout.services.passwords import hash_password
from heldout.services.site import Site


@dataclass(frozen=True)
class Person:
    member: Member
    account: str | None  # none until the roster's row is claimed


def list_people(site: Site, user: User, course_id: int) -> list[Person]:
    """Staff, then learners by name, then those who were dropped."""
    with site.database.read() as session:
        access.find_staff_seat(session, user, course_id)
        everyone = select(Member, User.name).outerjoin(User).where(Member.course_id == course_id)
        found = sorted(
            session.exec(everyone),
            key=lambda row: (row[0].dropped, not row[0].is_staff, members.alphabetical(row[0])),
        )
        return [Person(member, account) for member, account in found]


def unclaimed(site: Site, user: User, course_id: int) -> list[Member]:
    with site.database.read() as session:
        access.find_instructors_seat(session, user, course_id)
        return [each for each in members.learners(session, course_id) if each.claim_secret]


def course_for_code(site: Site, code: str) -> Course:
    with site.database.read() as session:
        course = members.course_with_code(session, code)
    if course is None:
        raise NotFoundError(
            "No course has that join code. Ask your instructor for the current one."
        )
    return course


def join(site: Site, user: User, code: str) -> int:
    course = course_for_code(site, code)
    with site.database.write() as session:
        members.enrol(session, course.id, user)
    return course.id


def invitation(site: Site, secret: str) -> tuple[Course, Member]:
    with site.database.read() as session:
        row = _roster_row(session, secret)
        return session.get_one(Course, row.course_id), row


def claim(site: Site, user: User, secret: str) -> int:
    with site.database.write() as session:
        return _claim(session, user, secret)


def claim_with_new_account(site: Site, secret: str, name: str, password: str) -> User:
    """The link is the invitation, so it works whatever the site's sign-up policy."""
    invitation(site, secret)
    password_hash = hash_password(password)
    with site.database.write() as session:
        user = accounts.create_user(session, name, Role.LEARNER, password_hash)
        _claim(session, user, secret)
        return user


def _roster_row(session: Session, secret: str) -> Member:
    unused = select(Member).where(Member.claim_secret == secret, ~col(Member.dropped))
    row = session.exec(unused).first()
    if row is None:
        raise NotFoundError(
            "This link has been used or withdrawn. Sign in, or ask your instructor."
        )
    return row


def _claim(session: Session, user: User, secret: str) -> int:
    members.hold_course(session, _roster_row(session, secret).course_id)
    row = _roster_row(session, secret)
    joined = members.membership(session, row.course_id, user.id)
    if joined is None:
        row.user_id, row.claim_secret = user.id, None
    elif joined.on_roster or joined.is_staff or joined.dropped:
        raise ConflictError(f"The account {user.name} has a place in this course already.")
    else:
        _merge(session, row, into=joined)
    return row.course_id


def _merge(session: Session, row: Member, into: Member) -> None:
    """Someone who joined by code has now claimed their row of the roster."""
    into.sqlmodel_update(row.model_dump(include={*DETAILS, "on_roster"}))
    for extension in session.exec(select(Extension).where(Extension.member_id == row.id)).all():
        key = {"assignment_id": extension.assignment_id, "member_id": into.id}
        other = session.get(Extension, key) or extension
        session.merge(Extension(**key, due_at=max(extension.due_at, other.due_at)))
        session.delete(extension)
    for override in session.exec(select(Override).where(Override.member_id == row.id)).all():
        override.member_id = into.id
    session.flush()
    session.delete(row)


def add_person(site: Site, user: User, course_id: int, name: str, role: CourseRole) -> None:
    """Put an existing account in the course, or change its role there."""
    with site.database.write() as session:
        access.find_instructors_seat(session, user, course_id)
        account = accounts.find_user(session, name)
        if account is None:
            raise NotFoundError(f"There is no account named {name}.")
        if role == CourseRole.INSTRUCTOR and not account.is_instructor:
            raise InvalidError(f"{account.name} must first be made an instructor of the site.")
        member = members.membership(session, course_id, account.id)
        member = member or members.enrol(session, course_id, account, role)
        _change(site, session, user, member, role=role, dropped=False)


def set_dropped(site: Site, user: User, course_id: int, member_id: int, *, dropped: bool) -> None:
    with site.database.write() as session:
        access.find_instructors_seat(session, user, course_id)
        _change(site, session, user, find_member(session, course_id, member_id), dropped=dropped)


def find_member(session: Session, course_id: int, member_id: int) -> Member:
    member = session.get(Member, member_id)
    if member is None or member.course_id != course_id:
        raise NotFoundError("The course has no such member.")
    return member


def _change(site: Site, session: Session, by: User, member: Member, **changes: object) -> None:
    if member.user_id == by.id:
        raise ConflictError("Another of the course's instructors must change your own place in it.")
    member.sqlmodel_update(changes)
    session.flush()
    if member.user_id is None:
        return
    # Only learners are ranked.
    assigned = select(Assignment.challenge_id).where(Assignment.course_id == member.course_id)
    for challenge_id in sorted(session.exec(assigned)):
        versions.hold_challenge(session, challenge_id)
        standings.recount(session, site.library.by_id(session, challenge_id), member.user_id)
