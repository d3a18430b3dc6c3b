"""Routes for whoever keeps the site running."""

from fastapi import APIRouter
from sqlmodel import select

from heldout.errors import UnavailableError
from heldout.web.context import CurrentSite

router = APIRouter(tags=["operations"])


@router.get("/healthz")
def health(site: CurrentSite) -> dict[str, str]:
    """200 while the site can grade."""
    with site.database.read() as session:
        session.exec(select(1)).one()
    if not site.sandbox.healthy:
        raise UnavailableError("The sandbox is not running.")
    return {"status": "ok"}
