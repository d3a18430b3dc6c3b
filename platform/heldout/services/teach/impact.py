"""Who would gain or lose if a pending version were published."""

import threading
from collections import OrderedDict
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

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


class _Outcome(NamedTuple):
    """What one version makes of a user's submissions. Of two, the greater is the better."""

    points: int
    passed: bool
    ranked: bool
    merit: float  # the best score as shown, negated where lower is better


_NOTHING = _Outcome(0, False, False, 0.0)


class _Outcomes:
    """By user's name, under one version."""

    def __init__(self, edition: Edition) -> None:
        self._metric, self._points = edition.metric, edition.config.points
        self._sign = 1 if self._metric.higher_is_better else -1
        self.best: dict[str, _Outcome] = {}

    def add(self, name: str, verdict: str | None, score: float | None) -> None:
        if verdict in RANKED_VERDICTS and score is not None:
            passed, merit = verdict == Verdict.PASSED, self._sign * self._metric.shown(score)
            outcome = _Outcome(self._points * passed, passed, True, merit)
            self.best[name] = max(self.best.get(name, _NOTHING), outcome)

    def score(self, outcome: _Outcome) -> float | None:
        return self._sign * outcome.merit if outcome.ranked else None


def _compare(session: Session, live: Edition, pending: Edition) -> Impact:
    before, after = _Outcomes(live), _Outcomes(pending)
    for name, review, old, new, old_best, new_best in _best_results(session, live, pending):
        before.add(name, reviewed(old, review), old_best)
        after.add(name, reviewed(new, review), new_best)

    compared = slice(None if live.metric is pending.metric else -1)  # scores, only of one metric
    gains: list[Move] = []
    losses: list[Move] = []
    for name in before.best | after.best:
        had, has = before.best.get(name, _NOTHING), after.best.get(name, _NOTHING)
        if had[compared] != has[compared]:
            move = Move(name, before.score(had), after.score(has), had.points, has.points)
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
