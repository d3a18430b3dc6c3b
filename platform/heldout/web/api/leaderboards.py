"""The boards: as JSON, as CSV, and a stream that says when to look again."""

import asyncio
from collections.abc import AsyncIterator
from typing import Annotated

from fastapi import APIRouter, Depends, Response
from fastapi.sse import EventSourceResponse

from heldout.records.news import board_topic
from heldout.records.tables import OVERALL_BOARD
from heldout.services import leaderboards
from heldout.services.leaderboards import Board, PointsEntry, ScoreEntry
from heldout.services.site import Site
from heldout.web.context import CurrentSite, PageNumber, Viewer
from heldout.web.downloads import csv_download

router = APIRouter(tags=["leaderboards"])

SECONDS_BETWEEN_EVENTS = 1.0


@router.get("/leaderboard")
def overall_board(site: CurrentSite, viewer: Viewer, page: PageNumber = 1) -> Board[PointsEntry]:
    return leaderboards.overall_board(site, viewer, page)


@router.get("/challenges/{slug}/leaderboard")
def challenge_board(
    site: CurrentSite, viewer: Viewer, slug: str, page: PageNumber = 1
) -> Board[ScoreEntry]:
    return leaderboards.challenge_board(site, viewer, slug, page)


@router.get("/leaderboard.csv", response_class=Response)
def overall_csv(site: CurrentSite, viewer: Viewer) -> Response:
    entries = leaderboards.overall_board(site, viewer, page=None).entries
    rows = [(each.rank, each.user, each.points, each.solved) for each in entries]
    return csv_download([("rank", "user", "points", "solved"), *rows], "leaderboard.csv")


@router.get("/challenges/{slug}/leaderboard.csv", response_class=Response)
def challenge_csv(site: CurrentSite, viewer: Viewer, slug: str) -> Response:
    entries = leaderboards.challenge_board(site, viewer, slug, page=None).entries
    rows = [(each.rank, each.user, each.score, each.attempts) for each in entries]
    return csv_download([("rank", "user", "score", "attempts"), *rows], f"{slug}-leaderboard.csv")


async def _changes(site: Site, board: int) -> AsyncIterator[str]:
    """The first event comes at once: the board may have changed before the stream opened."""
    news = site.database.news
    with news.subscribe(board_topic(board)) as subscription:
        while not news.closing:
            yield "changed"
            await asyncio.sleep(SECONDS_BETWEEN_EVENTS)
            await subscription.wait(None)


def _board_id(site: CurrentSite, viewer: Viewer, slug: str) -> int:
    return leaderboards.board_id(site, viewer, slug)


@router.get("/leaderboard/events", response_class=EventSourceResponse)
async def follow_overall_board(site: CurrentSite) -> AsyncIterator[str]:
    async for event in _changes(site, OVERALL_BOARD):
        yield event


@router.get("/challenges/{slug}/leaderboard/events", response_class=EventSourceResponse)
async def follow_challenge_board(
    site: CurrentSite, board: Annotated[int, Depends(_board_id)]
) -> AsyncIterator[str]:
    async for event in _changes(site, board):
        yield event
