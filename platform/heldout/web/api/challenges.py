"""Reading challenges, and one's own progress on them."""

from fastapi import APIRouter, Response
from pydantic import BaseModel

from heldout.catalog.row_files import rows_to_csv
from heldout.grading.results import Curve
from heldout.services import challenges, progress
from heldout.web.context import CurrentSite, SignedIn, Viewer
from heldout.web.downloads import download

router = APIRouter(prefix="/challenges", tags=["challenges"])


class Code(BaseModel):
    code: str


@router.get("")
def list_challenges(site: CurrentSite, viewer: Viewer) -> list[challenges.ChallengeSummary]:
    return challenges.list_challenges(site, viewer)


@router.get("/{slug}")
def view_challenge(site: CurrentSite, viewer: Viewer, slug: str) -> challenges.ChallengeDetail:
    return challenges.view_challenge(site, viewer, slug)


@router.get("/{slug}/train.csv", response_class=Response)
def training_rows(site: CurrentSite, viewer: Viewer, slug: str) -> Response:
    rows, label = challenges.training_rows(site, viewer, slug)
    return download(rows_to_csv(rows, label), f"{slug}-train.csv", "text/csv")


@router.get("/{slug}/reference")
def reveal_reference(site: CurrentSite, user: SignedIn, slug: str) -> Code:
    return Code(code=challenges.reveal_reference(site, user, slug))


@router.get("/{slug}/truth")
def true_curve(site: CurrentSite, user: SignedIn, slug: str) -> Curve | None:
    return challenges.true_curve(site, user, slug)


@router.get("/{slug}/progress")
def view_progress(site: CurrentSite, user: SignedIn, slug: str) -> progress.Progress:
    return progress.view_progress(site, user, slug)


@router.post("/{slug}/timed-run")
def start_timed_run(site: CurrentSite, user: SignedIn, slug: str) -> progress.Progress:
    return progress.start_timed_run(site, user, slug)
