"""The instructor's pages and API."""

from fastapi import APIRouter

from heldout.web.teach import api, challenge, overview, users, work

router = APIRouter()
router.include_router(api.router)
for part in (overview, challenge, work, users):
    router.include_router(part.router, prefix="/teach", include_in_schema=False)
