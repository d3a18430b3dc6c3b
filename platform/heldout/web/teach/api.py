"""What `heldout challenge push` and `rejudge` call, and what scripts may."""

import asyncio
import time

from fastapi import APIRouter, Request
from fastapi.concurrency import run_in_threadpool
from pydantic import BaseModel

from heldout.authoring.archive import MAX_ZIP_BYTES
from heldout.records.news import rejudge_topic
from heldout.records.tables import Review, State
from heldout.services import publishing, submissions
from heldout.services.submissions import SubmissionView
from heldout.services.teach import challenges, review, uploads
from heldout.services.teach.pending import Pending, is_rejudging, view_pending
from heldout.services.teach.uploads import Upload
from heldout.web.api.work import MAX_WAIT_SECONDS, Wait
from heldout.web.context import CurrentSite, Id, Instructor
from heldout.web.teach.lanes import CHECKS, REJUDGES

router = APIRouter(prefix="/api/v1", tags=["instructors"])

LOOK_SECONDS = 0.1  # a rejudge announces hundreds of results a second
ZIP_BODY = {
    "required": True,
    "content": {"application/zip": {"schema": {"type": "string", "format": "binary"}}},
}


class ChosenVersion(BaseModel):
    version: int


class ChosenState(BaseModel):
    state: State


class Decision(BaseModel):
    review: Review | None


@router.put(
    "/challenges/{slug}", max_body_size=MAX_ZIP_BYTES, openapi_extra={"requestBody": ZIP_BODY}
)
async def upload_challenge(
    request: Request, site: CurrentSite, user: Instructor, slug: str, state: State | None = None
) -> Upload:
    """Check a zipped folder and, if it passes, add or update the challenge.

    Without `state`, a new challenge is published and a known one keeps its state.
    """
    await run_in_threadpool(uploads.require_uploadable, site, user, slug)
    content = await request.body()
    return await CHECKS.run(
        uploads.upload, site, user, slug, content, if_new=state or State.PUBLISHED, if_known=state
    )


@router.put("/challenges/{slug}/state")
def set_state(site: CurrentSite, user: Instructor, slug: str, body: ChosenState) -> ChosenState:
    """Answers with the state in force: a challenge whose folder has gone stays archived."""
    publishing.set_state(site, user, slug, body.state)
    return ChosenState(state=challenges.find_listing(site, user, slug).record.current_state)


@router.post("/challenges/{slug}/rejudge", status_code=204)
def rejudge(site: CurrentSite, user: Instructor, slug: str) -> None:
    """Grade every submission again. The results apply together, when `pending` turns null."""
    publishing.rejudge(site, user, slug)


@router.get("/challenges/{slug}/pending")
async def pending_version(
    site: CurrentSite, user: Instructor, slug: str, wait: Wait = 0
) -> Pending | None:
    """The pending version, if any. Waiting ends when it is ready or gone."""
    listing = await run_in_threadpool(challenges.find_listing, site, user, slug)
    news = site.database.news
    deadline = time.monotonic() + min(wait, MAX_WAIT_SECONDS)
    with news.subscribe(rejudge_topic(listing.id)) as subscription:
        while (left := deadline - time.monotonic()) > 0 and not news.closing:
            if not await run_in_threadpool(is_rejudging, site, listing):
                break
            await asyncio.gather(subscription.wait(left), asyncio.sleep(LOOK_SECONDS))
    return await REJUDGES.run(view_pending, site, user, slug)


@router.post("/challenges/{slug}/pending/publish", status_code=204)
def publish_pending(site: CurrentSite, user: Instructor, slug: str, body: ChosenVersion) -> None:
    """Put this version in force: now if it is ready, otherwise as soon as it is."""
    publishing.publish_pending(site, user, slug, body.version)


@router.delete("/challenges/{slug}/pending", status_code=204)
def discard_pending(site: CurrentSite, user: Instructor, slug: str) -> None:
    publishing.discard_pending(site, user, slug)


@router.put("/submissions/{number}/review")
def review_submission(
    site: CurrentSite, user: Instructor, number: Id, body: Decision
) -> SubmissionView:
    """Clear or reject a held submission; null takes the decision back."""
    review.decide(site, user, number, body.review)
    return submissions.view_submission(site, user, number)
