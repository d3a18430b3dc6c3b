"""Sending code, and waiting for its result."""

import time
from collections.abc import AsyncIterator, Callable
from contextlib import suppress
from functools import partial
from typing import Annotated, TypeVar

from fastapi import APIRouter, Depends, Header, Query, Response
from fastapi.sse import EventSourceResponse
from pydantic import BaseModel

from heldout import clock
from heldout.errors import UnavailableError
from heldout.records.news import run_topic, submission_topic
from heldout.records.tables import MAX_ID, User
from heldout.services import practice, submissions
from heldout.services.practice import RunView
from heldout.services.site import Site
from heldout.services.submissions import SubmissionView
from heldout.services.waiting import Work
from heldout.web.api.challenges import Code
from heldout.web.context import CurrentSite, Id, Sender, SignedIn, Text
from heldout.web.lanes import INTAKE, RESULTS

router = APIRouter(tags=["submissions and runs"])

MAX_WAIT_SECONDS = 300
# A place in the queue is looked up less often the further back it is: at a deadline, a whole class
# asking every second would take half the server from grading.
REFRESH_SECONDS_A_PLACE = 0.1
SHORTEST_REFRESH_SECONDS, LONGEST_REFRESH_SECONDS = 1.0, 15.0

View = TypeVar("View", bound=Work)
Wait = Annotated[
    float, Query(ge=0, allow_inf_nan=False, description="Seconds to wait for the result")
]
RequestKey = Annotated[
    str | None, Header(alias="Idempotency-Key", max_length=100, pattern=r"^[!-~]+$")
]


class Solution(BaseModel):
    code: Text


class PracticeSolution(Solution):
    folds: bool = False


async def _take_in(sender: Sender, store: Callable[[User], View]) -> tuple[User, View]:
    return await INTAKE.run(lambda: ((user := sender()), store(user)))


async def _result(
    site: Site, topic: str, seconds: float, look: Callable[[], View], view: View | None = None
) -> View:
    """The result, or how things stand when the time is up. `view` is how they stood just now."""
    news = site.database.news
    deadline = time.monotonic() + min(seconds, MAX_WAIT_SECONDS)
    with news.subscribe(topic, once=view is not None) as subscription:
        if view is None:
            view = await RESULTS.run(look)
            if not seconds:
                return view
        while view.status != "done":
            if not news.closing:
                await subscription.wait(deadline - time.monotonic())
            # The work is stored, so its sender must learn its id whatever has happened since.
            with suppress(UnavailableError):
                view = await RESULTS.run(look)
            if news.closing or time.monotonic() >= deadline:
                break
    return view


async def _changes(
    site: Site, topic: str, look: Callable[[], View], view: View
) -> AsyncIterator[View]:
    """`view`, which is how things stood just now, and each change until the result."""
    news = site.database.news
    with news.subscribe(topic, once=True) as subscription:
        yield view
        while view.status != "done" and not news.closing:
            seconds = (view.position or 0) * REFRESH_SECONDS_A_PLACE
            await subscription.wait(
                min(max(seconds, SHORTEST_REFRESH_SECONDS), LONGEST_REFRESH_SECONDS)
            )
            if (latest := await RESULTS.run(look)) != view:
                yield (view := latest)


def _accepted(response: Response, view: View) -> View:
    response.status_code = 200 if view.status == "done" else 202
    return view


@router.post("/challenges/{slug}/submissions")
async def submit(
    response: Response,
    site: CurrentSite,
    sender: Sender,
    slug: str,
    body: Solution,
    wait: Wait = 0,
    request_key: RequestKey = None,
) -> SubmissionView:
    """Grade code on the hidden rows. Answers 202 if the result is not there yet."""
    received_at = clock.now()  # the code is all here; at a deadline it may wait for the lane
    user, view = await _take_in(
        sender,
        lambda user: submissions.submit(site, user, slug, body.code, received_at, request_key),
    )
    look = partial(submissions.view_submission, site, user, view.id)
    return _accepted(response, await _result(site, submission_topic(view.id), wait, look, view))


@router.get("/submissions/{number}")
async def view_submission(
    site: CurrentSite, user: SignedIn, number: Id, wait: Wait = 0
) -> SubmissionView:
    look = partial(submissions.view_submission, site, user, number)
    return await _result(site, submission_topic(number), wait, look)


# A stream's refusal must come before its first byte, so each first looks as a dependency.
@router.get("/submissions/{number}/events", response_class=EventSourceResponse)
async def follow_submission(
    site: CurrentSite,
    user: SignedIn,
    number: Id,
    first: Annotated[SubmissionView, Depends(view_submission)],
) -> AsyncIterator[SubmissionView]:
    look = partial(submissions.view_submission, site, user, number)
    async for view in _changes(site, submission_topic(number), look, first):
        yield view


@router.get("/submissions/{number}/code")
def submitted_code(site: CurrentSite, user: SignedIn, number: Id) -> Code:
    return Code(code=submissions.submitted_code(site, user, number))


@router.get("/submissions")
def history(
    site: CurrentSite,
    user: SignedIn,
    challenge: str | None = None,
    before: Annotated[int | None, Query(ge=1, le=MAX_ID)] = None,
) -> list[SubmissionView]:
    """Your own submissions, newest first, 100 at a time."""
    return submissions.history(site, user, challenge, before)


@router.post("/challenges/{slug}/runs")
async def start_run(
    response: Response,
    site: CurrentSite,
    sender: Sender,
    slug: str,
    body: PracticeSolution,
    wait: Wait = 0,
) -> RunView:
    """Practise on the training rows. Answers 202 if the result is not there yet."""
    user, view = await _take_in(
        sender, lambda user: practice.start_run(site, user, slug, body.code, folds=body.folds)
    )
    look = partial(practice.view_run, site, user, view.id)
    return _accepted(response, await _result(site, run_topic(view.id), wait, look, view))


@router.get("/runs/{number}")
async def view_run(site: CurrentSite, user: SignedIn, number: Id, wait: Wait = 0) -> RunView:
    look = partial(practice.view_run, site, user, number)
    return await _result(site, run_topic(number), wait, look)


@router.get("/runs/{number}/events", response_class=EventSourceResponse)
async def follow_run(
    site: CurrentSite, user: SignedIn, number: Id, first: Annotated[RunView, Depends(view_run)]
) -> AsyncIterator[RunView]:
    look = partial(practice.view_run, site, user, number)
    async for view in _changes(site, run_topic(number), look, first):
        yield view
