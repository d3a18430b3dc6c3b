"""One learner's record on one challenge: best score, rank, attempts left and timed runs."""

from datetime import datetime, timedelta

from pydantic import BaseModel
from sqlmodel import Session, col, select

from heldout import clock
from heldout.errors import ConflictError
from heldout.grading.results import Verdict
from heldout.records import ranks
from heldout.records.database import hold
from heldout.records.library import Listing
from heldout.records.standings import reviewed
from heldout.records.tables import Standing, Submission, TimedRun, User
from heldout.services import access, quota
from heldout.services.deadlines import assignment_notice
from heldout.services.site import Site


class TimedRunView(BaseModel):
    started_at: datetime
    seconds_left: float  # by the server's clock; 0 once it has ended or been solved
    solve_seconds: int | None


class Progress(quota.Allowance):
    solved: bool
    points: int
    best: float | None
    rank: int | None
    ranked_users: int
    attempts: int
    timed_run: TimedRunView | None  # the latest
    best_solve_seconds: int | None
    deadline_notice: str | None


def view_progress(site: Site, user: User, slug: str) -> Progress:
    with site.database.read() as session:
        listing = access.find_challenge(site, session, user, slug)
        standing = session.get(Standing, (listing.id, user.id)) or Standing(
            board=listing.id, user_id=user.id
        )
        place = ranks.place_of(session, listing.id, user)
        runs = _timed_runs(session, user, listing)
        solve_times = [run.solve_seconds for run in runs if run.solve_seconds is not None]
        assignment = assignment_notice(session, user, listing)
        return Progress(
            **quota.allowance(site, session, user, listing).model_dump(),
            solved=standing.solved_at is not None,
            points=standing.points,
            best=None if standing.score is None else listing.live.metric.shown(standing.score),
            rank=place.rank if place else None,
            ranked_users=ranks.board_size(session, listing.id),
            attempts=standing.attempts,
            timed_run=runs[-1] if runs else None,
            best_solve_seconds=min(solve_times, default=None),
            deadline_notice=assignment.notice if assignment else None,
        )


def start_timed_run(site: Site, user: User, slug: str) -> Progress:
    """While the clock runs, starting again changes nothing."""
    with site.database.write() as session:
        hold(session, f"user:{user.id}")
        listing = access.find_challenge(site, session, user, slug)
        access.require_open(listing)
        minutes = listing.live.config.timed_run_minutes
        if minutes is None:
            raise ConflictError(f"{slug} has no timed run.")
        if not any(run.seconds_left for run in _timed_runs(session, user, listing)):
            now = clock.now()
            ends_at = now + timedelta(minutes=minutes)
            session.add(
                TimedRun(user_id=user.id, challenge_id=listing.id, started_at=now, ends_at=ends_at)
            )
    return view_progress(site, user, slug)


def _timed_runs(session: Session, user: User, listing: Listing) -> list[TimedRunView]:
    """Solve times follow from when passes were received, so a long queue costs nothing."""
    runs = session.exec(
        select(TimedRun)
        .where(TimedRun.user_id == user.id, TimedRun.challenge_id == listing.id)
        .order_by(col(TimedRun.id))
    ).all()
    if not runs:
        return []
    submissions = session.exec(
        select(Submission.received_at, Submission.verdict, Submission.review).where(
            Submission.user_id == user.id,
            Submission.challenge_id == listing.id,
            Submission.received_at >= runs[0].started_at,
        )
    )
    passes = sorted(when for when, *result in submissions if reviewed(*result) == Verdict.PASSED)
    return [_timed_run_view(run, passes) for run in runs]


def _timed_run_view(run: TimedRun, passes: list[datetime]) -> TimedRunView:
    solved_at = next((when for when in passes if run.started_at <= when <= run.ends_at), None)
    if solved_at is not None:
        taken = round((solved_at - run.started_at).total_seconds())
        return TimedRunView(started_at=run.started_at, seconds_left=0, solve_seconds=taken)
    left = max(0.0, (run.ends_at - clock.now()).total_seconds())
    return TimedRunView(started_at=run.started_at, seconds_left=left, solve_seconds=None)
