"""One challenge: how it is going, its state and its versions."""

from typing import Annotated

from fastapi import APIRouter, Form, Request, Response

from heldout.records.tables import State
from heldout.services import publishing
from heldout.services.teach import challenges, insight, uploads, work
from heldout.services.teach.pending import view_pending
from heldout.web.context import CurrentSite, Instructor
from heldout.web.pages.rendering import redirect, render
from heldout.web.teach.lanes import FETCHES

router = APIRouter(prefix="/challenges/{slug}")

STATE_NOTICES = {
    State.DRAFT: "It is a draft: only instructors see it.",
    State.PUBLISHED: "It is published.",
    State.ARCHIVED: "It is archived: its page and points stay, and it takes no more code.",
}


def _back(slug: str, notice: str) -> Response:
    return redirect(f"/teach/challenges/{slug}", notice)


@router.get("")
def challenge_page(request: Request, site: CurrentSite, user: Instructor, slug: str) -> Response:
    managed = challenges.view_managed(site, user, slug)
    return render(
        request,
        "teach/challenge.html",
        managed=managed,
        listing=managed.listing,
        pending=view_pending(site, user, slug),
        insight=insight.view_insight(site, user, slug),
        failures_read=insight.FAILURES_READ,
        latest=work.submissions_to(site, user, slug, 1, None, ""),
        problems=site.folder_problems.get(managed.listing.record.folder, ()),
    )


@router.post("/state")
def set_state(
    site: CurrentSite, user: Instructor, slug: str, state: Annotated[State, Form()]
) -> Response:
    publishing.set_state(site, user, slug, state)
    in_force = challenges.find_listing(site, user, slug).record.current_state
    return _back(slug, STATE_NOTICES[in_force])


@router.post("/rejudge")
def rejudge(site: CurrentSite, user: Instructor, slug: str) -> Response:
    publishing.rejudge(site, user, slug)
    return _back(slug, "The rejudge has started.")


@router.post("/pending/publish")
def publish_pending(
    site: CurrentSite, user: Instructor, slug: str, version: Annotated[int, Form()]
) -> Response:
    publishing.publish_pending(site, user, slug, version)
    if challenges.find_listing(site, user, slug).live.version.id == version:
        return _back(slug, "The new version is in force.")
    return _back(slug, "The new version will be in force once every submission is regraded.")


@router.post("/pending/discard")
def discard_pending(site: CurrentSite, user: Instructor, slug: str) -> Response:
    publishing.discard_pending(site, user, slug)
    return _back(slug, "Discarded. No grade has changed.")


@router.post("/fetch")
async def fetch(site: CurrentSite, user: Instructor, slug: str) -> Response:
    await FETCHES.run(uploads.fetch, site, user, slug)
    return redirect(f"/challenges/{slug}", "The rows are here, and the challenge takes code.")
