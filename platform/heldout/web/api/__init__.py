"""The JSON API."""

from fastapi import APIRouter

from heldout.web.api import accounts, challenges, leaderboards, work

router = APIRouter(prefix="/api/v1")
for part in (accounts, challenges, work, leaderboards):
    router.include_router(part.router)
