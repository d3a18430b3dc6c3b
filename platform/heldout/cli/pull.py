"""`heldout pull`."""

import os
from pathlib import Path

import click

from heldout.cli.client.api import challenge_path
from heldout.cli.client.files import write_whole
from heldout.cli.client.folder import (
    SOLUTION,
    STATEMENT,
    TRAINING_ROWS,
    PulledFolder,
    connect,
    digest,
    file_digest,
    slug_here,
)
from heldout.cli.client.output import json_option, print_json, progress, say
from heldout.cli.client.statement import describe_challenge, print_deadline
from heldout.cli.completion import complete_slug
from heldout.errors import ConflictError

PRACTICE_RULES = (
    *("title", "label", "metric", "target", "baseline", "baseline_name", "par", "points"),
    *("window", "text_columns", "time_limit_seconds", "memory_limit_mb"),
)
OUTCOMES = {
    "written": "written",
    "unchanged": "up to date",
    "kept": "kept as you have it; move it away and pull again for the site's",
}


@click.command()
@click.argument("slug", required=False, shell_complete=complete_slug)
@click.argument(
    "path", metavar="[DIR]", required=False, type=click.Path(file_okay=False, path_type=Path)
)
@json_option
def pull(slug: str | None, path: Path | None, as_json: bool) -> None:
    """Download a challenge's statement, starter and training rows.

    They go into DIR, by default a folder named SLUG. A file that you have changed is never
    overwritten, so pulling again is safe.

    \b
    Examples:
      heldout pull noisy-quadratic
      heldout pull                   # in a pulled folder, to refresh it
    """
    here = PulledFolder.around()
    slug = (slug or slug_here(here, "heldout pull SLUG")).rstrip("/\\")
    address = challenge_path(slug)
    path = path or (here.path if here and here.slug == slug else Path(slug))
    earlier = PulledFolder.at(path)
    if earlier and earlier.slug != slug:
        raise ConflictError(f"{path} holds {earlier.slug}. Name another folder for {slug}.")

    api = connect(earlier or here)
    challenge = api.get(address)
    with progress() as show:
        show(f"Downloading {challenge['train_rows']:,} training rows")
        rows = api.download(f"{address}/train.csv", "text/csv")
    # The site supplies contents only. Every name is ours or the user's.
    contents = {
        STATEMENT: describe_challenge(challenge).encode(),
        SOLUTION: challenge["starter"].encode(),
        TRAINING_ROWS: rows,
    }
    digests = {name: digest(content) for name, content in contents.items()}
    path.mkdir(parents=True, exist_ok=True)
    files = {name: _outcome(path / name, digests[name], earlier) for name in contents}
    for name, outcome in files.items():
        if outcome == "written":
            write_whole(path / name, contents[name])
    rules = {key: challenge[key] for key in PRACTICE_RULES}
    PulledFolder(path, api.url, slug, rules, digests).save()

    if as_json:
        print_json({"slug": slug, "url": api.url, "folder": str(path.resolve()), "files": files})
        return
    say(challenge["title"], bold=True)
    for name, outcome in files.items():
        say(f"  {path / name}: {OUTCOMES[outcome]}")
    print_deadline(challenge)
    if earlier is None:
        say(
            f"Edit {SOLUTION}. In that folder, `heldout run` practises and `heldout submit` grades."
        )


def _outcome(file: Path, new_digest: str, earlier: PulledFolder | None) -> str:
    if not os.path.lexists(file):
        return "written"
    if file.is_symlink() or not file.is_file():
        return "kept"
    if file_digest(file) == new_digest:
        return "unchanged"
    return "written" if earlier and earlier.is_as_pulled(file.name) else "kept"
