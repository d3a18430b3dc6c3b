"""Who would gain or lose if a pending version were published."""

import threading
from collections import OrderedDict
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from sqlalchemy import select
from sqlmodel import Session, col, func

from heldout.grading.results import Verdict
from heldout.records import versions
from heldout.records.library import Edition
from heldout.records.standings import RANKED_VERDICTS, reviewed
from heldout.records.tables import OtherResult, Submission, User

KEPT_IMPACTS = 4


@dataclass(frozen=True, slots=True)
class Move:
    """A user's best score and points, under the live version and under the pending one."""

    user: str
    before: float | None
    after: float | None
    points_before: int
    points_after: int


Impact = tuple[list[Move], list[Move]]  # gains and losses

_kept: OrderedDict[object, Impact] = OrderedDict()
_working = threading.Lock()


def impact(session: Session, live: Edition, pending: Edition, rejudged: int) -> Impact:
    """Kept until more is rejudged, or a review raises the pending version's revision."""
    version = pending.version
    key = (version.id, version.created_at, version.revision, rejudged)
    with _working:
        if key not in _kept:
            _kept[key] = _compare(session, live, pending)
            if len(_kept) > KEPT_IMPACTS:
                _kept.popitem(last=False)
        return _kept[key]


@dataclass(slots=True)
class _Outcome:
    """What one version makes of all a user's submissions."""

    edition: Edition
    passed: bool = False
    score: float | None = None

    def add(self, verdict: str | None, score: float | None) -> None:
        self.passed |= verdict == Verdict.PASSED
        if verdict in RANKED_VERDICTS and score is not None:
            metric = self.edition.metric
            if self.score is None or metric.beats(score, self.score):
                self.score = metric.shown(score)

    @property
    def points(self) -> int:
        return self.edition.config.points if self.passed else 0

    def worth(self, *, by_score: bool) -> tuple[int, bool, bool, float]:
        """Points decide. A score decides only among equal points."""
        merit = 0.0
        if by_score and self.score is not None:
            merit = self.edition.metric.merit(self.score)
        return self.points, self.passed, self.score is not None, merit


def _compare(session: Session, live: Edition, pending: Edition) -> Impact:
    outcomes: dict[str, tuple[_Outcome, _Outcome]] = {}
    for name, review, old, new, old_best, new_best in _best_results(session, live, pending):
        if name not in outcomes:
            outcomes[name] = _Outcome(live), _Outcome(pending)
        outcomes[name][0].add(reviewed(old, review), old_best)
        outcomes[name][1].add(reviewed(new, review), new_best)

    comparable = live.metric is pending.metric
    gains: list[Move] = []
    losses: list[Move] = []
    for name, (before, after) in outcomes.items():
        had, has = before.worth(by_score=comparable), after.worth(by_score=comparable)
        if had != has:
            move = Move(name, before.score, after.score, before.points, after.points)
            (gains if has > had else losses).append(move)
    return sorted(gains, key=_largest_first), sorted(losses, key=_largest_first)


def _largest_first(move: Move) -> tuple[int, str]:
    return -abs(move.points_after - move.points_before), move.user.casefold()


def _best_results(session: Session, live: Edition, pending: Edition) -> Iterator[Any]:
    """Both sides in one statement, so that work graded meanwhile is on both or on neither."""
    kinds = (
        col(User.name),
        col(Submission.review),
        col(Submission.verdict),
        col(OtherResult.verdict),
    )
    bests = [
        (func.max if edition.metric.higher_is_better else func.min)(score)
        for edition, score in ((live, Submission.score), (pending, OtherResult.score))
    ]
    query = (
        select(*kinds, *bests)
        .select_from(Submission)
        .join(OtherResult, versions.rejudged_results(pending))
        .join(User, col(User.id) == Submission.user_id)
        .group_by(*kinds)
    )
    return iter(session.connection().execute(query))
