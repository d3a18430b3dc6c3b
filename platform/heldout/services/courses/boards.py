"""A course's boards: points over all assignments, and each one's ranks on its final rows."""

from bisect import bisect_left
from collections.abc import Sequence
from math import inf

from pydantic import BaseModel
from sqlmodel import Session, col, delete, func, select

from heldout.errors import ConflictError, ForbiddenError, InvalidError
from heldout.records import members
from heldout.records.course_tables import Choice, Member
from heldout.records.standings import RANKED_VERDICTS, reviewed
from heldout.records.tables import Standing, Submission, User
from heldout.services import access
from heldout.services.courses.gradebook import course_tasks, find_task
from heldout.services.courses.grades import Task
from heldout.services.leaderboards import PointsEntry
from heldout.services.site import Site
from heldout.services.submissions import find_submission


class FinalEntry(BaseModel):
    rank: int
    user: str
    is_me: bool
    score: float | None  # none if the code failed on the final rows, or has yet to run on them
    pending: bool
    visible_score: float
    visible_rank: int
    moved: int  # places gained


def points_board(site: Site, user: User, course_id: int) -> list[PointsEntry]:
    """Points for passes. Penalties and overrides are between a learner and the staff."""
    with site.database.read() as session:
        seat = access.find_seat(session, user, course_id)
        names = members.board_names(session, seat.course)
        boards = [task.edition.challenge_id for task in course_tasks(site, session, seat)]
        totals = session.exec(
            select(
                Standing.user_id,
                func.sum(Standing.points),
                func.max(Standing.solved_at),
                func.count(),
            )
            .where(col(Standing.board).in_(boards), Standing.points > 0)
            .group_by(col(Standing.user_id))
        )
        rows = sorted((row for row in totals if row[0] in names), key=lambda row: (-row[1], row[2]))
    ranks = _shared_ranks([-points for _, points, _, _ in rows])
    return [
        PointsEntry(
            rank=rank,
            user=names[user_id],
            is_me=user_id == user.id,
            points=points,
            since=since,
            solved=solved,
        )
        for rank, (user_id, points, since, solved) in zip(ranks, rows, strict=True)
    ]


def final_board(site: Site, user: User, course_id: int, assignment_id: int) -> list[FinalEntry]:
    with site.database.read() as session:
        seat = access.find_seat(session, user, course_id)
        task = find_task(site, session, seat, assignment_id)
        if not task.has_final_rows:
            raise ConflictError("This assignment has no final rows.")
        if not task.is_revealed:
            raise ForbiddenError(
                "Final ranks are shown once the deadline and every extension have passed."
            )
        names = members.board_names(session, seat.course)
        entrants = _entrants(session, task)

    metric = task.edition.metric
    visible_ranks = _shared_ranks([_position(task, best) for best, _ in entrants])
    finals = [chosen.final_score for _, chosen in entrants]
    final_ranks = _shared_ranks(
        [inf if score is None else -metric.merit(score) for score in finals]
    )
    entries = [
        FinalEntry(
            rank=rank,
            user=names[chosen.user_id],
            is_me=chosen.user_id == user.id,
            score=task.shown_final(chosen.final_score),
            pending=not chosen.final_done,
            visible_score=metric.shown(best.score or 0.0),
            visible_rank=before,
            moved=before - rank,
        )
        for (best, chosen), before, rank in zip(entrants, visible_ranks, final_ranks, strict=True)
    ]
    return sorted(entries, key=lambda entry: entry.rank)


def _entrants(session: Session, task: Task) -> list[tuple[Submission, Submission]]:
    """Each learner's best visible submission and their chosen one, earliest chosen first."""
    learners = {each.user_id: each for each in members.learners(session, task.schedule.course.id)}
    choices = set(session.exec(select(Choice.submission_id).where(Choice.assignment_id == task.id)))
    scored = (
        select(*(column for column in Submission.__table__.columns if column.name != "code"))  # type: ignore[attr-defined]
        .where(
            Submission.challenge_id == task.edition.challenge_id, col(Submission.score).is_not(None)
        )
        .order_by(col(Submission.received_at))
    )
    eligible: dict[int, list[Submission]] = {}
    for each in session.exec(scored):
        if each.user_id in learners and _is_eligible(task, learners[each.user_id], each):
            eligible.setdefault(each.user_id, []).append(each)
    entrants = []
    for own in eligible.values():
        best = min(own, key=lambda each: _position(task, each))
        entrants.append((best, next((each for each in own if each.id in choices), best)))
    return sorted(entrants, key=lambda pair: pair[1].received_at)


def _is_eligible(task: Task, member: Member, submission: Submission) -> bool:
    in_time = task.schedule.days_late(member, submission.received_at) is not None
    return in_time and reviewed(submission.verdict, submission.review) in RANKED_VERDICTS


def _position(task: Task, submission: Submission) -> float:
    assert submission.score is not None
    return task.edition.position(submission.score)


def _shared_ranks(positions: Sequence[float]) -> list[int]:
    """Lower is better, and equals share a rank."""
    ordered = sorted(positions)
    return [bisect_left(ordered, position) + 1 for position in positions]


def choose(
    site: Site, user: User, course_id: int, assignment_id: int, submission_id: int | None
) -> None:
    """Pick the submission to be ranked on the final rows; None is the best visible one."""
    with site.database.write() as session:
        seat = access.find_seat(session, user, course_id)
        task = find_task(site, session, seat, assignment_id)
        if not task.schedule.is_open_to(seat.member):
            raise ConflictError("The assignment has closed, and your choice with it.")
        session.exec(delete(Choice).filter_by(assignment_id=task.id, user_id=user.id))
        if submission_id is None:
            return
        chosen = find_submission(session, user, submission_id)
        own = (chosen.user_id, chosen.challenge_id) == (user.id, task.edition.challenge_id)
        if not own or not _is_eligible(task, seat.member, chosen):
            raise InvalidError("Choose one of your own scored submissions to this assignment.")
        session.add(Choice(assignment_id=task.id, user_id=user.id, submission_id=submission_id))
