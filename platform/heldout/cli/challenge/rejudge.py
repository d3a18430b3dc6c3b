"""`heldout challenge rejudge`."""

import time

import click

from heldout.cli.client.api import Api, challenge_path
from heldout.cli.client.folder import connect
from heldout.cli.client.output import (
    Document,
    counted,
    json_option,
    print_json,
    print_table,
    progress,
    say,
    written_score,
)
from heldout.cli.client.work import WAIT_SECONDS
from heldout.cli.completion import complete_slug
from heldout.errors import ConflictError, InvalidError

PAUSE_SECONDS = 0.2  # the site answers at once while it applies a finished rejudge


@click.command()
@click.argument("slug", shell_complete=complete_slug)
@click.option("--publish", is_flag=True, help="Put the pending version in force.")
@click.option("--discard", is_flag=True, help="Drop the pending version.")
@json_option
def rejudge(slug: str, publish: bool, discard: bool, as_json: bool) -> None:
    """Regrade a challenge's submissions, or settle its pending version.

    With no version pending, every submission is graded again and the results apply at once.
    With one, this shows who would gain or lose, and changes nothing without --publish.

    \b
    Examples:
      heldout challenge rejudge house-prices
      heldout challenge rejudge house-prices --publish
    """
    if publish and discard:
        raise InvalidError("Give --publish or --discard, not both.")
    api, path = connect(None).require_token(), challenge_path(slug)
    pending = api.get(f"{path}/pending")
    if pending is None and (publish or discard):
        raise ConflictError(f"{slug} has no pending version.")
    if discard:
        api.call("DELETE", f"{path}/pending")
        outcome = "discarded"
    elif pending is None or pending["publishes_itself"]:
        if pending is None:
            api.call("POST", f"{path}/rejudge")
        _await_rejudge(api, path)
        outcome, pending = "rejudged", None
    else:
        pending = _await_version(api, path, pending)
        if publish:
            api.call("POST", f"{path}/pending/publish", json={"version": pending["version"]})
        outcome = "published" if publish else "pending"

    if as_json:
        print_json({"slug": slug, "outcome": outcome, "pending": pending})
        return
    if pending and not discard:
        _print_effects(pending)
    endings = {
        "rejudged": f"Every submission to {slug} was graded again, and the results apply.",
        "pending": "Nothing has changed yet. Run this again with --publish or --discard.",
        "published": f"The new version of {slug} is in force.",
        "discarded": f"The pending version of {slug} was dropped.",
    }
    say(endings[outcome])


def _await_rejudge(api: Api, path: str) -> None:
    with progress() as show:
        while pending := api.get(f"{path}/pending", wait=WAIT_SECONDS):
            if not pending["publishes_itself"]:
                raise ConflictError("A new version took the rejudge's place. Run this again.")
            show(_how_far(pending))
            time.sleep(PAUSE_SECONDS)


def _await_version(api: Api, path: str, pending: Document) -> Document:
    version = pending["version"]
    with progress() as show:
        while not pending["ready"]:
            show(_how_far(pending))
            pending = api.get(f"{path}/pending", wait=WAIT_SECONDS)
            if pending is None or pending["version"] != version:
                raise ConflictError("The pending version changed meanwhile. Run this again.")
    return pending


def _how_far(pending: Document) -> str:
    return f"Graded {pending['done']:,} of {counted(pending['total'], 'submission')}"


def _print_effects(pending: Document) -> None:
    say("What changes", bold=True)
    for change in pending["changes"]:
        say(f"  {change}")
    for heading, moves in (("Who gains", pending["gains"]), ("Who loses", pending["losses"])):
        say(f"\n{heading}: {len(moves) or 'nobody'}", bold=True)
        if moves:
            numbers = ("Before", "After", "Points before", "Points after")
            print_table(("User", *numbers), map(_move_row, moves), numbers)
    say()


def _move_row(move: Document) -> list[str]:
    scores = [written_score(move["before"]), written_score(move["after"])]
    return [move["user"], *scores, str(move["points_before"]), str(move["points_after"])]
