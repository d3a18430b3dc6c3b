"""`heldout challenge fetch`."""

from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING

import click

from heldout.cli.main import COULD_NOT_RUN
from heldout.errors import HeldoutError, NotFoundError
from heldout.terminal import printable

if TYPE_CHECKING:
    from heldout.settings import Settings


@click.command()
@click.argument("slugs", nargs=-1)
@click.option("--data", type=click.Path(path_type=Path), help="The server's data folder.")
@click.option(
    "--challenges",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    multiple=True,
    help="A folder of challenges besides the bundled ones. Can be repeated.",
)
def fetch(slugs: tuple[str, ...], data: Path | None, challenges: tuple[Path, ...]) -> None:
    """Build the rows of challenges that use other people's data.

    Each source file is taken from HELDOUT_SOURCES or an earlier download, or else downloaded.
    With no SLUGS, every challenge that lacks its rows is fetched.

    \b
    Example:
      heldout challenge fetch honolulu-next-day
    """
    from heldout.authoring.fetch import fetch_rows, needs_fetching
    from heldout.authoring.sandbox import start_sandbox
    from heldout.authoring.sources import find_source
    from heldout.catalog.folder import read_folder
    from heldout.settings import read_settings

    settings = read_settings(data=data, challenges=challenges)
    failed, sandbox = False, None
    with ExitStack() as stack:
        for slug, folder in _folders(slugs, settings).items():
            try:
                contents = read_folder(folder, rows=False)
                if not slugs and "source" not in contents.keys:
                    continue
                if not needs_fetching(folder, settings.data):
                    if slugs:
                        click.echo(printable(f"{slug}: nothing to fetch."))
                    continue
                assert contents.config and contents.config.source
                # Downloading first spares an offline start the wait for the sandbox.
                find_source(contents.config.source, settings.data, settings.sources, download=True)
                sandbox = sandbox or stack.enter_context(start_sandbox())
                fetch_rows(folder, settings.data, sandbox, sources=settings.sources, download=False)
                click.echo(printable(f"{slug}: fetched."))
            except HeldoutError as error:
                click.echo(printable(f"{slug}: {error}"), err=True)
                failed = True
    if failed:
        raise click.exceptions.Exit(COULD_NOT_RUN)


def _folders(slugs: tuple[str, ...], settings: "Settings") -> dict[str, Path]:
    known = {
        path.parent.name: path.parent
        for directory in settings.challenge_directories
        for path in sorted(directory.glob("*/challenge.toml"))
    }
    if unknown := [slug for slug in slugs if slug not in known]:
        raise NotFoundError(
            f"There is no challenge named {unknown[0]}. Name its parent folder with --challenges."
        )
    return {slug: known[slug] for slug in slugs or known}
