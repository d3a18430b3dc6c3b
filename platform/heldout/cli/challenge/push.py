"""`heldout challenge push`."""

import os
from pathlib import Path

import click

from heldout.catalog.problems import Problem
from heldout.cli.client.api import challenge_path
from heldout.cli.client.folder import connect
from heldout.cli.client.output import Document, json_option, print_json, progress, say
from heldout.cli.main import NOT_PASSED
from heldout.errors import ForbiddenError, InvalidError

CHECK_SECONDS = 3600


@click.command()
@click.argument("folder", metavar="DIR", type=click.Path(path_type=Path))
@click.option("--draft", is_flag=True, help="Show it to instructors only.")
@click.option("--publish", is_flag=True, help="Show it to learners, if it was a draft.")
@json_option
def push(folder: Path, draft: bool, publish: bool, as_json: bool) -> None:
    """Upload a challenge folder to the site, which checks it.

    The folder's name is the slug. A new challenge is published unless --draft is given; one
    that is there already keeps its state. Exits with 1 if the check finds errors.

    \b
    Examples:
      heldout challenge push my-challenges/house-prices --draft
      heldout challenge push my-challenges/house-prices --publish
    """
    from heldout.authoring.archive import pack_folder

    if draft and publish:
        raise InvalidError("Give --draft or --publish, not both.")
    api = connect(None).require_token()
    # Asked first, so that a refusal does not wait for a long upload.
    if (me := api.get("/me"))["role"] != "instructor":
        raise ForbiddenError(f"Only an instructor may push a challenge, and {me['name']} is not.")
    slug = Path(os.path.abspath(folder)).name
    with progress() as show:
        show(f"Packing {folder}")
        archive = pack_folder(folder)
        show(f"Uploading {len(archive) / 1e6:.1f} MB, which the site then checks")
        answer = api.call(
            "PUT",
            challenge_path(slug),
            params={"state": "draft" if draft else "published"} if draft or publish else {},
            content=archive,
            headers={"content-type": "application/zip"},
            seconds=CHECK_SECONDS,
        )
    if as_json:
        print_json(answer | {"slug": slug})
    else:
        _print_answer(answer, slug, api.url)
    if not answer["accepted"]:
        raise click.exceptions.Exit(NOT_PASSED)


def _print_answer(answer: Document, slug: str, url: str) -> None:
    for each in answer["problems"]:
        problem = Problem(each["file"], each["message"], each["severity"], each["line"])
        say(f"{problem.severity}: {problem}", colour="red" if each["severity"] == "error" else None)
    if not answer["accepted"]:
        say(f"{slug} was refused, and nothing changed on the site.")
        return
    say(f"{slug} ({answer['state']}): {url}/challenges/{slug}")
    if answer["state"] == "draft":
        say("Learners cannot see it until you push with --publish.")
    if answer["pending"]:
        say(
            "This change could alter grades, so it waits as a pending version.\n"
            f"`heldout challenge rejudge {slug}` shows who would gain or lose."
        )
