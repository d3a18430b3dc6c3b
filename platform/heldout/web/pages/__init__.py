"""The pages that learners and visitors use."""

from fastapi import APIRouter

from heldout.web.pages import accounts, challenges, explore, leaderboards, profile, static

router = APIRouter()
router.include_router(explore.router, prefix="/api/v1")
for part in (accounts, challenges, leaderboards, profile, static):
    router.include_router(part.router, include_in_schema=False)
