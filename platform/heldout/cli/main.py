"""The `heldout` command: finds the subcommand and turns every failure into an exit code."""

import os
from typing import Any, NoReturn

import click

from heldout.cli.client.output import complain, print_json, tolerate_any_console
from heldout.cli.lazy import LazyGroup
from heldout.errors import HeldoutError

NOT_PASSED = 1
COULD_NOT_RUN = 2
INTERRUPTED = 130

COMMANDS = {
    "login": "account:login",
    "logout": "account:logout",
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
    def main(self, *args: Any, **kwargs: Any) -> Any:
        tolerate_any_console()
        return super().main(*args, color=False if os.environ.get("NO_COLOR") else None, **kwargs)

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        try:
            return super().resolve_command(ctx, args)
        except click.NoSuchCommand:
            raise click.NoSuchCommand(args[0], possibilities=COMMANDS, ctx=ctx) from None

    def invoke(self, ctx: click.Context) -> Any:
        # Read here, so that a mistake in the other arguments is answered in JSON too.
        as_json = "--json" in ctx.args

        def fail(message: str, status: int = COULD_NOT_RUN) -> NoReturn:
            if as_json:
                print_json({"error": message})
            else:
                complain(message)
            ctx.exit(status)

        try:
            return super().invoke(ctx)
        except (click.exceptions.Exit, BrokenPipeError):
            raise
        except HeldoutError as error:
            fail(str(error))
        except click.ClickException as error:
            if not as_json:
                raise
            fail(error.format_message())
        except (KeyboardInterrupt, click.Abort) as error:
            click.echo(err=True)  # ends the line that holds ^C
            fail(" ".join(["Interrupted.", *getattr(error, "__notes__", ())]), INTERRUPTED)
        except Exception as error:
            if isinstance(error, OSError) and error.filename:
                fail(f"{error.filename}: {error.strerror}.")
            import traceback

            # Python's own status for a crash is 1, which here would mean "not passed".
            traceback.print_exc()
            fail(f"Unexpected {type(error).__name__}: {error}")


@click.group(
    cls=Commands, commands=COMMANDS, context_settings={"help_option_names": ["-h", "--help"]}
)
@click.version_option(package_name="heldout")
def main() -> None:
    """Auto-graded machine-learning challenges.

    \b
    To solve one:
      heldout login https://heldout.example.edu
      heldout pull noisy-quadratic
      cd noisy-quadratic      # and edit solution.py
      heldout run
      heldout submit

    \b
    To host a site:
      heldout serve
    """
