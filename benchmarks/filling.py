"""Fills a site's database in bulk, as years of use would."""

from datetime import timedelta

from sqlalchemy import Float, case, cast, insert, literal, select

from heldout import clock
from heldout.records import accounts, members, standings
from heldout.records.course_tables import Assignment, Course, CourseRole, Member
from heldout.records.library import Library
from heldout.records.tables import CredentialKind, Role, Submission, User

_PRIME = 100_003


def _add_learners(session, count):
    names = (f"learner{number}" for number in range(count))
    session.connection().execute(insert(User), [{"name": each, "name_key": each} for each in names])


def _add_submissions(session, listing, each):
    """That many from every learner, with scattered scores from 0.4 to 0.95."""
    for attempt in range(each):
        scatter = (User.id * 7919 + listing.id * 611 + attempt * 37_811) % _PRIME
        score = 0.4 + 0.55 * cast(scatter, Float) / _PRIME
        when = clock.now() - timedelta(days=10, hours=each - attempt)
        values = {
            "user_id": User.id,
            "challenge_id": literal(listing.id),
            "version_id": literal(listing.live.version.id),
            "verdict": case((score >= listing.live.config.target, "passed"), else_="below_target"),
            "score": score,
            "received_at": literal(when, Submission.received_at.type),
            "graded_at": literal(when, Submission.graded_at.type),
            "code": literal(listing.live.sheet.starter),
        }
        learners = select(*values.values()).where(User.role == Role.LEARNER)
        session.connection().execute(insert(Submission).from_select(list(values), learners))
    standings.recount(session, listing)


def _settle(database):
    """What autovacuum would soon do."""
    if not database.is_sqlite:
        with database.read() as session:
            session.connection().exec_driver_sql("VACUUM ANALYZE")


def fill_site(site, learners, attempts_by_slug):
    """Returns the token of a learner from the middle."""
    with site.database() as database:
        with database.write() as session:
            _add_learners(session, learners)
            for slug, each in attempts_by_slug.items():
                _add_submissions(session, Library().by_slug(session, slug), each)
            user = accounts.find_user(session, f"learner{learners // 2}")
            token = accounts.issue(session, CredentialKind.TOKEN, user.id)
        _settle(database)
    return token


def fill_course(site, learners=0, slugs=(), attempts=3):
    """A course of `teacher`, with these challenges as past assignments. Returns its id."""
    with site.database() as database:
        with database.write() as session:
            session.add(course := Course(name="Regression", time_zone="UTC", join_code=None))
            session.flush()
            teacher = accounts.find_user(session, "teacher")
            members.enrol(session, course.id, teacher, CourseRole.INSTRUCTOR)
            if learners:
                _add_learners(session, learners)
            everyone = select(literal(course.id), User.id, User.name, User.name_key)
            enrol = insert(Member).from_select(
                ["course_id", "user_id", "name", "pseudonym"],
                everyone.where(User.role == Role.LEARNER),
            )
            session.connection().execute(enrol)
            for slug in slugs:
                _assign(session, course, Library().by_slug(session, slug), attempts)
        _settle(database)
    return course.id


def _assign(session, course, listing, attempts):
    listing.record.private = True
    assignment = Assignment(
        course_id=course.id,
        challenge_id=listing.id,
        original_id=listing.id,
        opens_at=clock.now() - timedelta(days=20),
        due_at=clock.now() - timedelta(days=5),
    )
    session.add(assignment)
    session.flush()
    _add_submissions(session, listing, attempts)
