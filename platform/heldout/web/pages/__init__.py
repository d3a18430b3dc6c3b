"""The pages that learners and visitors use."""

from fastapi import APIRouter

from heldout.web.pages import static

router = APIRouter()
for part in (static,):
    router.include_router(part.router, include_in_schema=False)
