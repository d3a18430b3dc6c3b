"""Works out grades from submissions and rules. Nothing here is stored, so rules may change."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Literal, NamedTuple

from sqlmodel import Session, col, or_, select

from heldout.grading.results import Verdict
from heldout.records.course_tables import Member, Override
from heldout.records.library import Edition, Library
from heldout.records.schedules import Schedule
from heldout.records.standings import reviewed
from heldout.records.tables import ChallengeRecord, Submission

FEW_USERS = 200  # for more, reading everyone's rows is quicker than naming them

Status = Literal["open", "passed", "missed_final", "no_pass", "pending", "overridden"]


class Grade(NamedTuple):
    status: Status
    points: float | None = None  # none while it is open or pending, which is not a zero
    days_late: int = 0
    submission_id: int | None = None
    reason: str = ""  # of an override


class Candidate(NamedTuple):
    """A submission that earns points, or may yet."""

    id: int
    user_id: int
    received_at: datetime
    verdict: str | None
    review: str | None
    final_done: bool
    final_score: float | None


@dataclass(frozen=True)
class Task:
    """An assignment with its challenge."""

    schedule: Schedule
    edition: Edition

    @property
    def id(self) -> int:
        return self.schedule.assignment.id

    @property
    def has_final_rows(self) -> bool:
        return self.edition.version.final_count > 0

    @property
    def is_revealed(self) -> bool:
        """Until then final rows affect no grade, for anyone: a grade would give them away."""
        return self.has_final_rows and self.schedule.is_over

    def shown_final(self, score: float | None) -> float | None:
        return self.edition.metric.shown(score) if self.is_revealed and score is not None else None


def with_challenges(
    library: Library, session: Session, schedules: Sequence[Schedule]
) -> list[Task]:
    ids = [each.assignment.challenge_id for each in schedules]
    editions = {
        each.id: each.live for each in library.listings(session, col(ChallengeRecord.id).in_(ids))
    }
    return [Task(each, editions[each.assignment.challenge_id]) for each in schedules]


def grades(session: Session, task: Task, learners: Sequence[Member]) -> list[Grade]:
    """In the order of `learners`."""
    candidates = _candidates(session, task, learners)
    history = select(Override).where(Override.assignment_id == task.id).order_by(col(Override.id))
    overrides = {each.member_id: each for each in session.exec(history)}
    final_target = task.edition.config.final_target if task.is_revealed else None
    found = []
    for member in learners:
        override = overrides.get(member.id)
        if override is not None and override.grade is not None:
            found.append(Grade("overridden", override.grade, reason=override.reason))
        else:
            found.append(_earned(task, member, candidates.get(member.user_id, ()), final_target))
    return found


def _candidates(
    session: Session, task: Task, learners: Sequence[Member]
) -> dict[int | None, list[Candidate]]:
    """By user, oldest first."""
    verdict = col(Submission.verdict)
    query = select(*(getattr(Submission, name) for name in Candidate._fields)).where(
        Submission.challenge_id == task.edition.challenge_id,
        or_(verdict.in_([Verdict.PASSED, Verdict.HELD]), verdict.is_(None)),
    )
    if len(learners) <= FEW_USERS:
        query = query.where(col(Submission.user_id).in_([each.user_id for each in learners]))
    by_user: dict[int | None, list[Candidate]] = defaultdict(list)
    for candidate in sorted(map(Candidate._make, session.connection().execute(query).all())):
        by_user[candidate.user_id].append(candidate)
    return by_user


def _earned(
    task: Task, member: Member, candidates: Iterable[Candidate], final_target: float | None
) -> Grade:
    schedule = task.schedule
    best: Grade | None = None
    best_points = undecided_points = -1.0
    missed_final = False
    for each in candidates:
        days = schedule.days_late(member, each.received_at)
        if days is None:
            continue
        points = round(task.edition.config.points * schedule.late_factor(days), 2)
        verdict = reviewed(each.verdict, each.review)
        if verdict != Verdict.PASSED:
            if each.review is None:  # in the queue, or held
                undecided_points = max(undecided_points, points)
        elif final_target is not None and not each.final_done:
            undecided_points = max(undecided_points, points)
        elif final_target is not None and not _meets(task, each.final_score, final_target):
            missed_final = True
        elif points > best_points:
            best, best_points = Grade("passed", points, days, each.id), points
    if undecided_points > best_points:
        return Grade("pending")
    if best is not None:
        return best
    if missed_final:
        return Grade("missed_final", 0)
    return Grade("open") if schedule.is_open_to(member) else Grade("no_pass", 0)


def _meets(task: Task, score: float | None, target: float) -> bool:
    return score is not None and task.edition.metric.meets(score, target)
