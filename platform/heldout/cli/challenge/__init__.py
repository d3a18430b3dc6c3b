"""`heldout challenge`: the instructor's commands."""

import click

from heldout.cli.lazy import LazyGroup

NAMES = ("new", "check", "redraw", "fetch", "push", "rejudge")


@click.group(cls=LazyGroup, commands={name: f"challenge.{name}:{name}" for name in NAMES})
def challenge() -> None:
    """Make, check and publish challenges."""
