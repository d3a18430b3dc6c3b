"""The JSON behind the plots of the training rows."""

from typing import Annotated

from fastapi import APIRouter, Path

from heldout.services import explore
from heldout.web.context import CurrentSite, Viewer

router = APIRouter(prefix="/challenges/{slug}/columns", tags=["challenges"])


@router.get("")
def describe_columns(site: CurrentSite, viewer: Viewer, slug: str) -> explore.Overview:
    return explore.overview(site, viewer, slug)


@router.get("/{position}")
def column_points(
    site: CurrentSite, viewer: Viewer, slug: str, position: Annotated[int, Path(ge=0)]
) -> explore.Points:
    return explore.column_points(site, viewer, slug, position)
