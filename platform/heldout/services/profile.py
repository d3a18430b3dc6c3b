"""A user's own record across the site, and the key to their drafts."""

import hmac
import secrets
from datetime import datetime

from pydantic import BaseModel
from sqlmodel import col, func, select

from heldout.records.database import hold
from heldout.records.tables import SiteValue, Standing, Submission, User
from heldout.services import access
from heldout.services.site import Site

DRAFT_SECRET = "draft_secret"


class Solved(BaseModel):
    slug: str
    title: str
    metric_label: str
    best: float | None
    attempts: int
    points: int
    solved_at: datetime


class Profile(BaseModel):
    solved: list[Solved]  # latest first
    submissions: int


def view_profile(site: Site, user: User) -> Profile:
    with site.database.read() as session:
        visible = site.library.listings(session, access.visible_challenges(user))
        listings = {listing.id: listing.live for listing in visible}
        standings = session.exec(
            select(Standing)
            .where(Standing.user_id == user.id)
            .order_by(col(Standing.solved_at).desc())
        )
        solved = [
            Solved(
                slug=live.slug,
                title=live.config.title,
                metric_label=live.metric.label,
                best=None if standing.score is None else live.metric.shown(standing.score),
                attempts=standing.attempts,
                points=standing.points,
                solved_at=standing.solved_at,
            )
            for standing in standings
            if standing.solved_at and (live := listings.get(standing.board))
        ]
        sent = session.exec(select(func.count()).where(Submission.user_id == user.id)).one()
        return Profile(solved=solved, submissions=sent)


def draft_key(site: Site, user: User) -> str:
    """Drafts stay in the browser, encrypted with this: computers in a lab are shared."""
    return hmac.digest(_draft_secret(site).encode(), str(user.id).encode(), "sha256").hex()


def _draft_secret(site: Site) -> str:
    with site.database.read() as session:
        if stored := session.get(SiteValue, DRAFT_SECRET):
            return stored.value
    with site.database.write() as session:
        hold(session, DRAFT_SECRET)
        if (stored := session.get(SiteValue, DRAFT_SECRET)) is None:
            session.add(stored := SiteValue(name=DRAFT_SECRET, value=secrets.token_hex()))
        return stored.value
