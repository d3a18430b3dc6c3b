"""Printing. All text passes through `printable`, because much of it is other people's."""

import codecs
import io
import json
import sys
import unicodedata
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from datetime import datetime
from typing import Any

import click

from heldout.terminal import printable

Document = dict[str, Any]  # an object of the JSON API
Cell = str | tuple[str, str]  # text, or text and its Rich style

_LOOKALIKES = dict(zip("−–—×‘’“”", "---x''\"\"", strict=True)) | {"→": "->"}
_UNLIMITED_WIDTH = 10_000

json_option = click.option("--json", "as_json", is_flag=True, help="Print one JSON document.")


def tolerate_any_console() -> None:
    """A character that the console's encoding lacks is respelled, and stops nothing."""
    codecs.register_error("respell", _respell)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="respell")


def _respell(error: UnicodeError) -> tuple[str, int]:
    assert isinstance(error, UnicodeEncodeError)
    character = error.object[error.start]
    plain = unicodedata.normalize("NFKD", character).encode("ascii", "ignore").decode()
    return _LOOKALIKES.get(character) or plain or ascii(character)[1:-1], error.start + 1


def say(text: str = "", *, colour: str | None = None, bold: bool | None = None) -> None:
    text = printable(text)
    click.echo(click.style(text, fg=colour, bold=bold) if colour or bold else text, sys.stdout)


def note(text: str) -> None:
    """Said beside the answer, on stderr."""
    click.echo(printable(text), sys.stderr)


def complain(text: str) -> None:
    note(f"heldout: {text}")


def print_json(document: object) -> None:
    click.echo(json.dumps(document, indent=2))


def print_table(
    headings: Sequence[str], rows: Iterable[Sequence[Cell]], numbers: Collection[str] = ()
) -> None:
    """`numbers` names the columns to align right. Into a pipe or a file, a row is one line."""
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    def inert(cell: Cell) -> Text:
        text, style = (cell, "") if isinstance(cell, str) else cell
        return Text(" ".join(printable(text).split()), style)

    table = Table(box=None, pad_edge=False)
    for heading in headings:
        justify: Any = "right" if heading in numbers else "left"
        table.add_column(inert(heading), justify=justify, overflow="fold")
    for row in rows:
        table.add_row(*map(inert, row))
    Console(width=None if sys.stdout.isatty() else _UNLIMITED_WIDTH).print(table)


@contextmanager
def progress() -> Iterator[Callable[[str], None]]:
    """Gives a function that says what is being waited for. Only a terminal is told."""
    with ExitStack() as stack:
        spinner = None

        def show(text: str) -> None:
            nonlocal spinner
            if not sys.stderr.isatty():
                return
            from rich.console import Console
            from rich.text import Text

            spinner = spinner or stack.enter_context(
                Console(stderr=True).status("", spinner="line")
            )
            spinner.update(Text(printable(text)))

        yield show


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def written_score(score: float | None) -> str:
    return "-" if score is None else f"{score:.4f}"


def local_time(moment: str, *, zone: bool = False) -> str:
    """An API timestamp, by this computer's clock."""
    local = datetime.fromisoformat(moment).astimezone()
    return local.strftime("%Y-%m-%d %H:%M %Z" if zone else "%Y-%m-%d %H:%M")
