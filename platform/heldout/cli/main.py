"""The `heldout` command: finds the subcommand and turns known failures into one line."""

import importlib
from typing import Any

import click

from heldout.errors import HeldoutError
from heldout.terminal import printable

COULD_NOT_RUN = 2

# Each is imported only when it is called, so that the client starts quickly.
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


class Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        module, name = COMMANDS[cmd_name].split(":")
        command: click.Command = getattr(importlib.import_module(f"heldout.cli.{module}"), name)
        return command

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except HeldoutError as error:
            click.echo(f"heldout: {printable(str(error))}", err=True)
            ctx.exit(COULD_NOT_RUN)


@click.group(cls=Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="heldout")
def main() -> None:
    """Auto-graded machine-learning challenges."""
