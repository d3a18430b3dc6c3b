"""`heldout challenge redraw`."""

from pathlib import Path

import click

from heldout.errors import NotFoundError
from heldout.paths import BUNDLED_CHALLENGES
from heldout.terminal import printable


@click.command()
@click.argument("source")
@click.argument("destination", metavar="DEST", type=click.Path(path_type=Path))
def redraw(source: str, destination: Path) -> None:
    """Copy a generated challenge, with fresh secret rows and remeasured figures.

    SOURCE is a challenge folder or the name of a bundled challenge. DEST is a new folder.

    \b
    Example:
      heldout challenge redraw noisy-quadratic my-challenges/week-1
    """
    from heldout.authoring.sandbox import await_sandbox, launch_sandbox

    folder = _find(source)
    with launch_sandbox() as sandbox:
        from heldout.authoring.redraw import REMEASURED, redraw_folder

        config = redraw_folder(folder, destination, await_sandbox(sandbox)).config
    figures = config.model_dump(include=set(REMEASURED), exclude_none=True)
    listed = ", ".join(f"{key} {value:g}" for key, value in figures.items())
    click.echo(printable(f"Wrote {destination}: {listed}."))
    click.echo("Keep the folder private: the seed in its challenge.toml gives the hidden rows.")


def _find(source: str) -> Path:
    for folder in (Path(source), BUNDLED_CHALLENGES / source):
        if (folder / "challenge.toml").is_file():
            return folder
    raise NotFoundError(f"{source} is neither a challenge folder nor a bundled challenge.")
