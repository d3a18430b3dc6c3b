"""The `heldout` command: finds the subcommand and turns known failures into one line."""

from typing import Any

import click

from heldout.cli.lazy import LazyGroup
from heldout.errors import HeldoutError
from heldout.terminal import printable

COULD_NOT_RUN = 2

COMMANDS = {
    "login": "account:login",
    "list": "browse:list_challenges",
    "show": "browse:show",
    "pull": "pull:pull",
    "run": "solve:run",
    "submit": "solve:submit",
    "history": "browse:history",
    "leaderboard": "browse:leaderboard",
    "completion": "completion:completion",
    "challenge": "challenge:challenge",
    "serve": "serve:serve",
    "worker": "worker:worker",
    "user": "user:user",
    "doctor": "doctor:doctor",
    "backup": "backup:backup",
    "restore": "backup:restore",
}


class Commands(LazyGroup):
    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except HeldoutError as error:
            click.echo(f"heldout: {printable(str(error))}", err=True)
            ctx.exit(COULD_NOT_RUN)


@click.group(
    cls=Commands, commands=COMMANDS, context_settings={"help_option_names": ["-h", "--help"]}
)
@click.version_option(package_name="heldout")
def main() -> None:
    """Auto-graded machine-learning challenges."""
