"""Routes for whoever keeps the site running."""

import secrets

from fastapi import APIRouter, Request, Response
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest

from heldout import clock
from heldout.dispatch.metrics import QueueCollector
from heldout.errors import NotSignedInError, UnavailableError
from heldout.records.tables import SiteValue
from heldout.web.context import CurrentSite, is_local

router = APIRouter(tags=["operations"])


@router.get("/healthz")
def health(site: CurrentSite) -> dict[str, str]:
    """200 while the site can grade."""
    if site.database.last_write_failed:  # see whether the disk is still full
        with site.database.write() as session:
            session.merge(SiteValue(name="health_check", value=clock.now().isoformat()))
    if not site.dispatcher.can_grade():
        raise UnavailableError("Nothing can grade just now. Submissions wait until something can.")
    return {"status": "ok"}


@router.get("/metrics", include_in_schema=False)
def metrics(request: Request, site: CurrentSite) -> Response:
    if token := site.settings.metrics_token:
        given = request.headers.get("authorization", "")
        allowed = secrets.compare_digest(given.encode(), f"Bearer {token}".encode())
    else:
        allowed = is_local(request)
    if not allowed:
        raise NotSignedInError("Metrics need HELDOUT_METRICS_TOKEN as a bearer token.")
    content = generate_latest() + generate_latest(QueueCollector(site.database))
    return Response(content, media_type=CONTENT_TYPE_LATEST)
