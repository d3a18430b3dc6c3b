"""Options that the server's commands share."""

from pathlib import Path

import click

data_option = click.option(
    "--data",
    type=click.Path(path_type=Path),
    metavar="DIR",
    help="The site's data folder.  [default: heldout-data]",
)
