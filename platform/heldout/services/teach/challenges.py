"""The challenges that an instructor manages, and how each is going."""

from dataclasses import dataclass
from pathlib import Path

from sqlalchemy import ColumnElement, case
from sqlalchemy.sql.selectable import ScalarSelect
from sqlmodel import Session, col, func, or_, select

from heldout.catalog.problems import Problem
from heldout.records.course_tables import Assignment, Member
from heldout.records.library import Listing
from heldout.records.members import IS_LEARNER
from heldout.records.tables import (
    ChallengeRecord,
    Origin,
    Stage,
    Standing,
    Submission,
    User,
    Version,
)
from heldout.services import access
from heldout.services.site import Site
from heldout.services.teach.work import AWAITS_REVIEW


@dataclass(frozen=True)
class Managed:
    listing: Listing
    tried: int  # users; of an assignment, only its course's learners
    solved: int
    held: int  # submissions that await a decision
    has_pending: bool


def find_listing(site: Site, user: User, slug: str) -> Listing:
    with site.database.read() as session:
        return access.find_managed_challenge(site, session, user, slug)


def list_managed(site: Site, user: User) -> list[Managed]:
    """Pending versions first, and the site's own challenges before the bundled ones."""
    with site.database.read() as session:
        found = _counted(session, site.library.listings(session, access.managed_challenges(user)))
    return sorted(
        found, key=lambda each: (not each.has_pending, each.listing.record.origin == Origin.BUNDLED)
    )


def view_managed(site: Site, user: User, slug: str) -> Managed:
    with site.database.read() as session:
        return _counted(session, [access.find_managed_challenge(site, session, user, slug)])[0]


def broken_folders(site: Site, user: User) -> dict[str, tuple[Problem, ...]]:
    """By path. A problem may quote a hidden row, so other courses' folders are left out."""
    with site.database.read() as session:
        unmanaged = select(ChallengeRecord.slug).where(~access.managed_challenges(user))
        others = set(session.exec(unmanaged))
    broken = sorted(site.folder_problems.items())
    return {path: problems for path, problems in broken if Path(path).name not in others}


def _counted(session: Session, listings: list[Listing]) -> list[Managed]:
    """One statement, which counts along indexes and reads few rows."""
    if not listings:
        return []
    challenge, position = col(ChallengeRecord.id), col(Standing.position)
    on_board = col(Standing.board) == challenge
    targets = {each.id: each.live.position(each.live.config.target) for each in listings}
    is_learner = (
        select(Member.id)
        .join(Assignment, col(Assignment.course_id) == Member.course_id)
        .where(Assignment.challenge_id == Standing.board, Member.user_id == Standing.user_id)
        .where(IS_LEARNER)
        .exists()
    )
    unranked = _count(
        on_board,
        position.is_(None),
        col(Standing.attempts) > 0,
        or_(~col(ChallengeRecord.private), is_learner),
    )
    counts = (
        _count(on_board, position.is_not(None)) + unranked,
        _count(on_board, position <= case(targets, value=challenge)),
        _count(col(Submission.challenge_id) == challenge, AWAITS_REVIEW),
        _count(col(Version.challenge_id) == challenge, col(Version.stage) == Stage.PENDING) > 0,
    )
    query = select(challenge).add_columns(*counts).where(challenge.in_(targets))
    found = {row[0]: row[1:] for row in session.connection().execute(query)}
    return [Managed(listing, *found[listing.id]) for listing in listings]


def _count(*conditions: ColumnElement[bool]) -> ScalarSelect[int]:
    return select(func.count()).where(*conditions).correlate(ChallengeRecord).scalar_subquery()
