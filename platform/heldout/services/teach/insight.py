"""What a challenge's submissions say about a class: where its scores lie, and what goes wrong."""

import re
from bisect import bisect_right
from collections import defaultdict
from dataclasses import dataclass
from math import ceil, floor, log10
from typing import Any

from sqlmodel import Session, col, func, select

from heldout.grading.results import Verdict
from heldout.records.library import Edition
from heldout.records.tables import Standing, Submission, User
from heldout.services import access
from heldout.services.site import Site

MOST_BINS = 8
FAILURES = (Verdict.ERROR, Verdict.INVALID_OUTPUT, Verdict.TIME_LIMIT, Verdict.MEMORY_LIMIT)
FAILURES_READ = 2000
MISTAKES_SHOWN = 6


@dataclass(frozen=True)
class Bin:
    """Users whose best score is `bound` or better, and not in an earlier bin."""

    bound: float | None  # none: all the rest
    users: int
    passes: bool


@dataclass(frozen=True)
class Mistake:
    verdict: str
    message: str
    users: int
    submissions: int
    example_id: int


@dataclass(frozen=True)
class Insight:
    verdicts: dict[str | None, int]
    bins: list[Bin]  # best first
    mistakes: list[Mistake]  # among the latest FAILURES_READ failures

    @property
    def failures(self) -> int:
        return sum(self.verdicts.get(verdict, 0) for verdict in FAILURES)


def view_insight(site: Site, user: User, slug: str) -> Insight:
    with site.database.read() as session:
        listing = access.find_managed_challenge(site, session, user, slug)
        verdicts = session.exec(
            select(Submission.verdict, func.count())
            .where(Submission.challenge_id == listing.id)
            .group_by(col(Submission.verdict))
        )
        return Insight(
            dict(verdicts.all()), _bins(session, listing.live), _mistakes(session, listing.id)
        )


def _bins(session: Session, edition: Edition) -> list[Bin]:
    """Of equal width, with an edge at the target. Scores worse than the baseline share the last."""
    position = col(Standing.position)
    ranked = select(position).where(Standing.board == edition.challenge_id, position.is_not(None))
    positions: list[Any] = list(session.connection().scalars(ranked.order_by(position)))
    if not positions:
        return []
    target = edition.position(edition.config.target)
    best = min(positions[0], target)
    worst = max(min(positions[-1], edition.position(edition.config.baseline)), target)
    width = _round_width((worst - best or abs(target) or 1) / MOST_BINS)
    sign = -1 if edition.metric.higher_is_better else 1
    bins, counted = [], 0
    for step in range(ceil((best - target) / width), ceil((worst - target) / width) + 1):
        bound = float(f"{sign * (target + step * width):.12f}") + 0.0
        reach = bisect_right(positions, edition.position(bound))
        bins.append(Bin(bound, reach - counted, passes=step <= 0))
        counted = reach
    rest = len(positions) - counted
    return [*bins, Bin(None, rest, passes=False)] if rest else bins


def _round_width(least: float) -> float:
    least = max(least, 1e-4)  # scores are shown to four decimals
    unit = 10.0 ** floor(log10(least))
    return next(unit * factor for factor in (1, 2, 5, 10) if unit * factor >= least)


def _mistakes(session: Session, challenge_id: int) -> list[Mistake]:
    """Those that most users made first: one user's many tries are one mistake."""
    latest = (
        select(Submission.id)
        .where(Submission.challenge_id == challenge_id, col(Submission.verdict).in_(FAILURES))
        .order_by(col(Submission.id).desc())
        .limit(FAILURES_READ)
    )
    failures = session.exec(
        select(Submission.id, Submission.user_id, Submission.verdict, Submission.message)
        .where(col(Submission.id).in_(latest))
        .order_by(col(Submission.id).desc())
    )
    alike: defaultdict[tuple[str, str], list[tuple[int, int, str]]] = defaultdict(list)
    for number, user_id, verdict, message in failures:
        cause = _cause(message)
        alike[str(verdict), re.sub(r"\d+", "0", cause)].append((number, user_id, cause))
    mistakes = [
        Mistake(verdict, made[0][2], len({user for _, user, _ in made}), len(made), made[0][0])
        for (verdict, _), made in alike.items()
    ]
    mistakes.sort(key=lambda mistake: (-mistake.users, -mistake.submissions))
    return mistakes[:MISTAKES_SHOWN]


def _cause(message: str) -> str:
    """The message's gist, without the grader's preamble or the line number."""
    first, _, rest = message.partition("\n")
    gist = rest.partition("\n")[0] if rest and first.startswith("The code ") else first
    return re.sub(r"^On line \d+: ", "", gist)[:240]
