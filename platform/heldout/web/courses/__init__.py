"""The pages and API of courses."""

from fastapi import APIRouter

from heldout.services.deadlines import describe_deadline
from heldout.wall_time import on_the_wall
from heldout.web.courses import api, assignments, gradebook, joining, overview, people
from heldout.web.pages.rendering import environment

environment.globals["describe_deadline"] = describe_deadline
environment.filters["on_the_wall"] = lambda moment, zone: (
    f"{on_the_wall(moment, zone):%d %b %Y, %H:%M:%S}"
)

router = APIRouter()
router.include_router(api.router, prefix="/api/v1/courses")
for part in (overview, joining, people, assignments, gradebook):
    router.include_router(part.router, include_in_schema=False)
