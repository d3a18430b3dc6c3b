"""The list of challenges, and the workbench of each."""

from collections.abc import Iterable
from itertools import dropwhile
from operator import itemgetter

from fastapi import APIRouter, Request, Response

from heldout.protocol import MAX_CODE_BYTES
from heldout.records.tables import State
from heldout.services import challenges, installer, profile, progress, signup
from heldout.services.challenges import ChallengeSummary
from heldout.web.context import CurrentSite, Viewer, is_local, site_url
from heldout.web.downloads import download
from heldout.web.pages.forms import FormState
from heldout.web.pages.rendering import redirect, render

router = APIRouter()


@router.get("/")
def home(request: Request, site: CurrentSite, viewer: Viewer) -> Response:
    listed = challenges.list_challenges(site, viewer)
    trails: dict[str, list[ChallengeSummary]] = {}
    for challenge in listed:
        trails.setdefault(challenge.trail, []).append(challenge)
    return render(request, "home.html", challenges=listed, trails=trails, next=_to_try(listed))


@router.get("/challenges")
def challenge_list() -> Response:
    return redirect("/")


@router.get("/challenges/{slug}")
def workbench(request: Request, site: CurrentSite, viewer: Viewer, slug: str) -> Response:
    challenge = challenges.view_challenge(site, viewer, slug)
    listed = challenges.list_challenges(site, viewer)
    others = {each.slug: each for each in listed if each.slug != slug}
    later = list(dropwhile(lambda each: each.slug != slug, listed))[1:]
    following = _to_try(later) or _to_try(others.values())
    is_open = challenge.has_rows and challenge.state != State.ARCHIVED
    script = {
        "challenge": challenge.model_dump(mode="json", exclude={"statement", "hints"}),
        "isOpen": is_open,
        "next": following and following.model_dump(include={"slug", "title"}),
        "maxCodeBytes": MAX_CODE_BYTES,
        "styleNonce": request.state.style_nonce,
        "user": viewer and {"id": viewer.id, "draftKey": profile.draft_key(site, viewer)},
        "progress": viewer and progress.view_progress(site, viewer, slug).model_dump(mode="json"),
    }
    return render(
        request,
        "challenge.html",
        challenge=challenge,
        is_open=is_open,
        related=[others[name] for name in challenge.related if name in others],
        twin=challenge.source and others.get(challenge.source.offline_twin or ""),
        script=script,
        form=FormState(name=viewer and viewer.name),
        policy=signup.signup_policy(site, local=is_local(request)),
    )


@router.get("/cli")
def command_line(request: Request, site: CurrentSite, viewer: Viewer) -> Response:
    example = _to_try(challenges.list_challenges(site, viewer))
    slug = example.slug if example else "SLUG"
    return render(request, "cli.html", url=site_url(request), slug=slug, wheel=installer.WHEEL_FILE)


@router.get(f"/cli/{installer.WHEEL_FILE}")
def command_line_wheel() -> Response:
    return download(installer.wheel(), installer.WHEEL_FILE, "application/zip")


def _to_try(listed: Iterable[ChallengeSummary]) -> ChallengeSummary | None:
    """The unsolved assignment that is due first; else the first begun; else the first new one."""
    unsolved = [
        each
        for each in listed
        if each.my_status != "solved"
        and each.has_rows
        and each.state == State.PUBLISHED
        and not (each.my_deadline and each.my_deadline.closed)
    ]
    if due := [(each.my_deadline.due_at, each) for each in unsolved if each.my_deadline]:
        return min(due, key=itemgetter(0))[1]
    return min(unsolved, key=lambda each: each.my_status == "new", default=None)
