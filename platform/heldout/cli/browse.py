"""`heldout list`, `show`, `history` and `leaderboard`."""

import re
import sys

import click

from heldout.cli.client.api import Api, challenge_path
from heldout.cli.client.folder import PulledFolder, connect, slug_here
from heldout.cli.client.output import (
    Cell,
    Document,
    counted,
    json_option,
    local_time,
    print_json,
    print_table,
    say,
    written_score,
)
from heldout.cli.client.results import verdict_words
from heldout.cli.client.statement import describe_challenge, describe_target, print_deadline
from heldout.cli.completion import complete_slug

STATUSES: dict[str, Cell] = {"solved": ("solved", "green"), "tried": ("tried", "yellow")}

slug_argument = click.argument("slug", required=False, shell_complete=complete_slug)


@click.command("list")
@json_option
def list_challenges(as_json: bool) -> None:
    """List the challenges, and how you stand on each."""
    challenges = connect(PulledFolder.around()).get("/challenges")
    if as_json:
        print_json(challenges)
    elif not challenges:
        say("The site has no challenges yet.")
    else:
        headings = ("Challenge", "Level", "Points", "Target", "Best", "Status")
        print_table(headings, map(_challenge_row, challenges), numbers=("Points", "Best"))


def _challenge_row(challenge: Document) -> list[Cell]:
    status = STATUSES.get(challenge["my_status"], "") if challenge["has_rows"] else "no rows yet"
    return [
        challenge["slug"],
        challenge["difficulty"],
        str(challenge["points"]),
        describe_target(challenge),
        written_score(challenge["my_best"]),
        status if challenge["state"] == "published" else challenge["state"],
    ]


@click.command()
@slug_argument
@click.option(
    "--hints", metavar="N", type=click.IntRange(0), default=0, help="Show the first N hints."
)
@json_option
def show(slug: str | None, hints: int, as_json: bool) -> None:
    """Show a challenge's statement, target and limits.

    \b
    Examples:
      heldout show noisy-quadratic
      heldout show --hints 1         # in a pulled folder
    """
    folder = PulledFolder.around()
    path = challenge_path(slug or slug_here(folder, "heldout show SLUG"))
    api = connect(folder)
    challenge = api.get(path)
    if as_json:
        print_json(challenge)
        return
    for line in describe_challenge(challenge).split("\n"):
        say(line, bold=bool(re.match("#+ ", line)))
    for number, hint in enumerate(challenge["hints"][:hints], 1):
        say(f"Hint {number}: {hint}\n")
    if (more := len(challenge["hints"]) - hints) > 0:
        say(f"{counted(more, 'hint')} not shown: --hints {hints + 1} shows the next.")
    print_deadline(challenge)
    say(f"In the browser: {api.url}{path}")


@click.command()
@slug_argument
@click.option("--limit", type=click.IntRange(1), default=20, show_default=True, help="How many.")
@click.option("--code", metavar="ID", type=click.IntRange(1), help="Print one submission's code.")
@json_option
def history(slug: str | None, limit: int, code: int | None, as_json: bool) -> None:
    """List your submissions, newest first.

    \b
    Examples:
      heldout history
      heldout history noisy-quadratic --limit 100
      heldout history --code 12 > earlier.py
    """
    api = connect(PulledFolder.around()).require_token()
    if code is not None:
        _print_code(api.get(f"/submissions/{code}/code"), as_json)
        return
    found = _submissions(api, slug, limit + 1)
    if as_json:
        print_json(found[:limit])
    elif not found:
        say("You have no submissions yet.")
    else:
        headings = ("ID", "Received", "Challenge", "Verdict", "Score", "Points")
        print_table(headings, map(_submission_row, found[:limit]), ("ID", "Score", "Points"))
        if len(found) > limit:
            say("There are older ones: raise --limit.")


def _submissions(api: Api, slug: str | None, count: int) -> list[Document]:
    found: list[Document] = []
    while len(found) < count:
        page = api.get("/submissions", challenge=slug, before=found[-1]["id"] if found else None)
        if not page:
            break
        found += page
    return found


def _submission_row(submission: Document) -> list[Cell]:
    return [
        str(submission["id"]),
        local_time(submission["received_at"]),
        submission["challenge"],
        verdict_words(submission["verdict"]) if submission["verdict"] else submission["status"],
        written_score(submission["score"]),
        str(submission["points"] or ""),
    ]


def _print_code(document: Document, as_json: bool) -> None:
    if as_json:
        print_json(document)
    elif sys.stdout.isatty():
        say(document["code"].removesuffix("\n"))
    else:
        click.echo(document["code"].encode(), nl=False)  # a file gets it exactly


@click.command()
@slug_argument
@click.option("--page", type=click.IntRange(1), default=1, help="Which page of the board.")
@json_option
def leaderboard(slug: str | None, page: int, as_json: bool) -> None:
    """Show the points of all, or the best scores on one challenge.

    \b
    Examples:
      heldout leaderboard
      heldout leaderboard noisy-quadratic --page 2
    """
    path = f"{challenge_path(slug) if slug else ''}/leaderboard"
    board = connect(PulledFolder.around()).get(path, page=page)
    if as_json:
        print_json(board)
        return
    if not board["total"]:
        say("Nobody is on this board yet.")
        return
    entries = board["entries"]
    if board["me"] and not any(entry["is_me"] for entry in entries):
        entries = sorted([*entries, board["me"]], key=lambda entry: entry["rank"])
    numbers = ("Score", "Attempts") if slug else ("Points", "Solved")
    print_table(("Rank", "User", *numbers, ""), map(_board_row, entries), ("Rank", *numbers))
    if board["pages"] > 1 or page > 1:
        say(f"Page {page} of {board['pages']}; {counted(board['total'], 'user')} in all.")


def _board_row(entry: Document) -> list[Cell]:
    if "score" in entry:
        figures = [written_score(entry["score"]), str(entry["attempts"])]
    else:
        figures = [str(entry["points"]), str(entry["solved"])]
    marks = {"passed": "passed", "at_par": "ranks as par", "is_me": "you"}
    remarks = ", ".join(words for key, words in marks.items() if entry.get(key))
    cells = [str(entry["rank"]), entry["user"], *figures, remarks]
    return [(cell, "bold" if entry["is_me"] else "") for cell in cells]
