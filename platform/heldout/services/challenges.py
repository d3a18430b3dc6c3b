"""Challenges as learners see them. Only the fields named here leave the server."""

from typing import Literal

from pydantic import BaseModel
from sqlmodel import Session, select

from heldout.catalog.challenge import Challenge
from heldout.catalog.rows import Rows
from heldout.errors import ForbiddenError, NotFoundError
from heldout.grading.results import Curve
from heldout.records.library import Listing
from heldout.records.tables import Origin, Standing, State, User
from heldout.services import access
from heldout.services.access import Viewer
from heldout.services.deadlines import AssignmentNotice, Deadline, assignment_notice, own_deadlines
from heldout.services.site import Site


class ChallengeSummary(BaseModel):
    slug: str
    title: str
    summary: str
    trail: str
    category: str
    difficulty: str
    minutes: int
    points: int
    metric: str
    metric_label: str
    higher_is_better: bool
    target: float
    baseline: float
    starter: str
    state: State
    has_rows: bool
    my_status: Literal["new", "tried", "solved"]
    my_best: float | None
    my_deadline: Deadline | None


class SourceView(BaseModel):
    url: str
    credit: str
    offline_twin: str | None


class ChallengeDetail(ChallengeSummary):
    statement: str  # Markdown, as are the hints and the two lists before them
    teaches: list[str]
    pitfalls: list[str]
    hints: list[str]
    related: list[str]
    label: str
    columns: list[str] = []
    text_columns: list[str] = []
    baseline_name: str
    par: float | None
    window: int | None
    time_limit_seconds: float
    memory_limit_mb: int
    timed_run_minutes: int | None
    train_rows: int
    test_rows: int
    source: SourceView | None
    is_public_material: bool  # bundled, so anyone can read its hidden rows
    has_reference: bool
    assignment: AssignmentNotice | None = None
    version: str


def list_challenges(site: Site, viewer: Viewer) -> list[ChallengeSummary]:
    """In course order. Archived ones are left out, though their pages remain."""
    with site.database.read() as session:
        listings = site.library.listings(session, access.visible_challenges(viewer))
        listed = [each for each in listings if each.record.current_state != State.ARCHIVED]
        return list(map(ChallengeSummary.model_validate, _facts_for(session, viewer, listed)))


def view_challenge(site: Site, viewer: Viewer, slug: str) -> ChallengeDetail:
    with site.database.read() as session:
        listing = access.find_challenge(site, session, viewer, slug)
        (facts,) = _facts_for(session, viewer, [listing])
        if viewer is not None:
            facts["assignment"] = assignment_notice(session, viewer, listing)
        if listing.live.has_rows:
            train = _loaded(site, session, listing).rows.train
            facts["columns"] = train.columns
            facts["text_columns"] = [train.columns[position] for position in train.words]
        return ChallengeDetail.model_validate(facts)


def _facts_for(
    session: Session, viewer: Viewer, listings: list[Listing]
) -> list[dict[str, object]]:
    standings, deadlines = {}, {}
    if viewer is not None:
        own = session.exec(select(Standing).where(Standing.user_id == viewer.id))
        standings = {standing.board: standing for standing in own}
        if any(listing.record.private for listing in listings):
            deadlines = own_deadlines(session, viewer)
    return [_facts(each, standings.get(each.id), deadlines.get(each.id)) for each in listings]


def _facts(
    listing: Listing, standing: Standing | None, deadline: Deadline | None
) -> dict[str, object]:
    """More than may be shown: each view takes its own fields from it."""
    live = listing.live
    status, best = "new", None
    if standing is not None:
        status = "solved" if standing.solved_at else "tried"
        best = None if standing.score is None else live.metric.shown(standing.score)
    return live.config.model_dump() | {
        "slug": listing.slug,
        "state": listing.record.current_state,
        "metric_label": live.metric.label,
        "higher_is_better": live.metric.higher_is_better,
        "starter": live.sheet.starter,
        "statement": live.sheet.statement,
        "has_rows": live.has_rows,
        "has_reference": live.sheet.reference is not None,
        "is_public_material": listing.record.origin == Origin.BUNDLED,
        "train_rows": live.version.train_count,
        "test_rows": live.version.test_count,
        # Not the digest, from which guesses at the hidden rows could be checked.
        "version": str(live.version.id),
        "my_status": status,
        "my_best": best,
        "my_deadline": deadline,
    }


def training_rows(site: Site, viewer: Viewer, slug: str) -> tuple[Rows, str]:
    """The rows, and the label's name."""
    with site.database.read() as session:
        challenge = _loaded(site, session, access.find_challenge(site, session, viewer, slug))
    return challenge.rows.train, challenge.config.label


def reveal_reference(site: Site, user: User, slug: str) -> str:
    """Leaves no trace in the user's record."""
    with site.database.read() as session:
        listing = access.find_challenge(site, session, user, slug)
        access.require_solution_revealed(site, session, user, listing)
    if listing.live.sheet.reference is None:
        raise NotFoundError(f"{slug} has no reference solution.")
    return listing.live.sheet.reference


def true_curve(site: Site, user: User, slug: str) -> Curve | None:
    """For those who have passed; None where no curve is known."""
    with site.database.read() as session:
        listing = access.find_challenge(site, session, user, slug)
        access.require_solution_revealed(site, session, user, listing)
        standing = session.get(Standing, (listing.id, user.id))
        if standing is None or standing.solved_at is None:
            raise ForbiddenError("The true curve is shown after a pass.")
        truth = _loaded(site, session, listing).rows.truth
    if truth is None or len(truth.columns) != 1:
        return None
    return Curve(x=truth.features[:, 0].tolist(), y=truth.labels.tolist())


def _loaded(site: Site, session: Session, listing: Listing) -> Challenge:
    return site.library.challenge(session, listing.live)
