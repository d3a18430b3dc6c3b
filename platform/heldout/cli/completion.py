"""`heldout completion`, and what Tab offers."""

import os
import re
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

import click

from heldout.cli.client.folder import PulledFolder, connect
from heldout.cli.client.output import json_option, print_json
from heldout.errors import HeldoutError, InvalidError

if TYPE_CHECKING:
    from click.shell_completion import CompletionItem

SHELLS = ("bash", "zsh", "fish", "powershell")
PATIENCE_SECONDS = 2


@click.command()
@click.argument("shell", required=False, type=click.Choice(SHELLS))
@json_option
@click.pass_context
def completion(context: click.Context, shell: str | None, as_json: bool) -> None:
    """Print the script that makes Tab complete commands and slugs.

    \b
    Add the line for your shell to its start-up file:
      eval "$(heldout completion bash)"
      eval "$(heldout completion zsh)"
      heldout completion fish | source
      heldout completion powershell | Out-String | Invoke-Expression
    """
    from click.shell_completion import get_completion_class

    shell = shell or Path(os.environ.get("SHELL", "")).name
    if (completer := get_completion_class(shell)) is None:
        raise InvalidError(f"Name your shell: `heldout completion {'|'.join(SHELLS)}`.")
    script = completer(context.find_root().command, {}, "heldout", "_HELDOUT_COMPLETE").source()
    if as_json:
        print_json({"shell": shell, "script": script})
    else:
        click.echo(script.encode())  # as bytes, or Windows would change the line ends


def complete_slug(_context: click.Context, _parameter: click.Parameter, typed: str) -> list[str]:
    with suppress(HeldoutError, OSError):
        api = connect(PulledFolder.around())
        slugs = [each["slug"] for each in api.call("GET", "/challenges", seconds=PATIENCE_SECONDS)]
        # The shell puts these on the command line as they are.
        return [slug for slug in slugs if slug.startswith(typed) and re.fullmatch(r"[\w-]+", slug)]
    return []


def complete_slug_or_file(
    context: click.Context, parameter: click.Parameter, typed: str
) -> "list[str] | list[CompletionItem]":
    """In a pulled folder the slug is known, so the first word is a file."""
    from click.shell_completion import CompletionItem

    with suppress(HeldoutError):
        if not PulledFolder.around() and (slugs := complete_slug(context, parameter, typed)):
            return slugs
    return [CompletionItem(typed, type="file")]
