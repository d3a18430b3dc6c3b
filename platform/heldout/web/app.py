"""Puts the application together."""

from importlib.metadata import version

from fastapi import FastAPI

from heldout.services.site import Site
from heldout.web import api, courses, operations, pages, teach
from heldout.web.failures import handle_failures
from heldout.web.guard import Guard

# Room for 256 KB of code however JSON escapes it. Routes that take files raise their own limit.
MAX_BODY_BYTES = 2 << 20


def create_app(site: Site) -> FastAPI:
    app = FastAPI(
        title="Heldout",
        version=version("heldout"),
        docs_url=None,  # both load scripts from other hosts
        redoc_url=None,
        max_body_size=MAX_BODY_BYTES,
    )
    app.state.site = site
    app.add_middleware(Guard, public_url=site.settings.public_url)
    handle_failures(app)
    for part in (api, operations, pages, teach, courses):
        app.include_router(part.router)
    return app
