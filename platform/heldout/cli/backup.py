"""`heldout backup` and `heldout restore`."""

from pathlib import Path

import click

from heldout.cli.options import data_option
from heldout.terminal import printable


@click.command()
@click.argument("file", type=click.Path(dir_okay=False, path_type=Path))
@click.option("--replace", is_flag=True, help="Overwrite FILE if it exists.")
@data_option
def backup(file: Path, replace: bool, data: Path | None) -> None:
    """Write the whole site to FILE. It may be serving."""
    from heldout.records.backup import back_up
    from heldout.settings import read_settings

    contents = back_up(read_settings(data=data), file, replace=replace)
    click.echo(printable(f"Backed up {contents} to {file}. It holds hidden rows: keep it private."))


@click.command()
@click.argument("file", type=click.Path(dir_okay=False, path_type=Path))
@click.option("--replace", is_flag=True, help="Delete the site's present accounts and results.")
@data_option
def restore(file: Path, replace: bool, data: Path | None) -> None:
    """Make the site what it was when FILE was written. It may be serving."""
    from heldout.records.backup import restore as restore_site
    from heldout.settings import read_settings

    contents = restore_site(read_settings(data=data), file, replace=replace)
    click.echo(printable(f"Restored {contents} from {file}."))
