"""The boards as pages."""

from fastapi import APIRouter, Request, Response

from heldout.services import challenges, leaderboards
from heldout.services.challenges import ChallengeDetail
from heldout.services.leaderboards import Board, ScoreEntry
from heldout.web.context import CurrentSite, PageNumber, Viewer
from heldout.web.pages.rendering import render

router = APIRouter()


@router.get("/leaderboard")
def overall(request: Request, site: CurrentSite, viewer: Viewer, page: PageNumber = 1) -> Response:
    return render(
        request,
        "boards/overall.html",
        board=leaderboards.overall_board(site, viewer, page),
        challenges=challenges.list_challenges(site, viewer),
    )


@router.get("/challenges/{slug}/leaderboard")
def of_challenge(
    request: Request, site: CurrentSite, viewer: Viewer, slug: str, page: PageNumber = 1
) -> Response:
    challenge = challenges.view_challenge(site, viewer, slug)
    board = leaderboards.challenge_board(site, viewer, slug, page)
    return render(
        request,
        "boards/challenge.html",
        challenge=challenge,
        board=board,
        lines=_lines(challenge, board),
        challenges=challenges.list_challenges(site, viewer),
    )


def _lines(challenge: ChallengeDetail, board: Board[ScoreEntry]) -> dict[str, int]:
    """How many of this page's entries stand above the target's line, and above the baseline's.

    A line that lies above or below this page is left out.
    """
    sign = 1 if challenge.higher_is_better else -1
    # Shown scores are rounded, so only `passed` tells which side of the target one is on.
    above = {
        "target": sum(entry.passed for entry in board.entries),
        "baseline": sum(
            entry.passed or sign * entry.score >= sign * challenge.baseline
            for entry in board.entries
        ),
    }
    return {
        line: count
        for line, count in above.items()
        if (count > 0 or board.page == 1)
        and (count < len(board.entries) or board.page == board.pages)
    }
