"""`heldout challenge new`."""

import shlex
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from heldout.tables.options import ReadOptions
from heldout.tables.remarks import Remark, TableError
from heldout.terminal import printable

if TYPE_CHECKING:
    from heldout.authoring.new.request import Created, Steps

# By field of `ReadOptions`.
_WAYS_OUT = {
    "header_row": "If the names are in another row, pass --header-row.",
    "sheet": "To choose, pass --sheet.",
    "encoding": "To choose, pass --encoding.",
    "decimal": "To choose, pass --decimal point or --decimal comma.",
    "dates": "Or pass --dates day-first or --dates month-first.",
    "text_columns": "Or name the column with --text or --drop.",
}


@click.command()
@click.argument("folder", metavar="DIR", type=click.Path(path_type=Path))
@click.option(
    "--from",
    "table",
    required=True,
    metavar="TABLE",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help="A CSV, TSV or xlsx file.",
)
@click.option("--label", required=True, metavar="COLUMN", help="The column to predict.")
@click.option(
    "--window",
    metavar="W",
    type=click.IntRange(1, 100),
    help="Forecast each label from the W before it, and split by time.",
)
@click.option("--time", metavar="COLUMN", help="With --window, the column that orders the rows.")
@click.option("--metric", type=click.Choice(["r2", "mse", "rmse", "mae", "mape"]), default="r2")
@click.option("--seed", type=click.IntRange(0, 2**32 - 1), default=0, help="Of the random split.")
@click.option("--drop", multiple=True, metavar="COLUMN", help="Leave it out. Can be repeated.")
@click.option("--keep", multiple=True, metavar="COLUMN", help="Use one that would be left out.")
@click.option("--text", "text_columns", multiple=True, metavar="COLUMN", help="Keep it as written.")
@click.option("--decimal", type=click.Choice(["point", "comma"]), help="The decimal mark.")
@click.option("--dates", type=click.Choice(["day-first", "month-first"]), help="As in 01/02/2024.")
@click.option("--sheet", help="The name of the workbook's sheet.")
@click.option("--header-row", type=click.IntRange(1, 10_000), help="The row that has the names.")
@click.option("--encoding", help="Such as cp1252.")
@click.option("--json", "as_json", is_flag=True, help="Print the result as JSON.")
def new(as_json: bool, **given: Any) -> None:
    """Make a complete, checked challenge folder from a table.

    A COLUMN is a name, in any letter case, or a position counting from 1.

    \b
    Examples:
      heldout challenge new my-challenges/houses --from houses.xlsx --label price
      heldout challenge new my-challenges/sales --from sales.csv --label 2 --window 12
    """
    from heldout.authoring.sandbox import await_sandbox, launch_sandbox

    if given["time"] and not given["window"]:
        raise click.UsageError("--time orders a series, so it needs --window.")
    reading = ReadOptions(**{setting: given.pop(setting) for setting in _WAYS_OUT})
    with launch_sandbox() as sandbox, _progress_bar() as steps:
        from heldout.authoring.new.create import create_challenge
        from heldout.authoring.new.request import Request

        try:
            request = Request(**given, reading=reading)
            created = create_challenge(request, await_sandbox(sandbox), steps)
        except TableError as error:
            raise TableError(*map(_with_way_out, error.faults)) from error
    if as_json:
        click.echo(created.model_dump_json(indent=2, ensure_ascii=True))
    else:
        click.echo(printable("\n".join(_describe(created))))


def _with_way_out(remark: Remark) -> Remark:
    way_out = _WAYS_OUT.get(remark.setting or "")
    return replace(remark, text=f"{remark.text} {way_out}") if way_out else remark


@contextmanager
def _progress_bar() -> Iterator["Steps"]:
    from rich.console import Console
    from rich.progress import Progress

    with Progress(
        console=Console(stderr=True), transient=True, disable=not sys.stderr.isatty()
    ) as bar:

        def start(step: str) -> Any:
            for finished in bar.task_ids:
                bar.remove_task(finished)
            task = bar.add_task(step, total=None)
            return lambda done: bar.update(task, total=1, completed=done)

        yield start


def _describe(created: "Created") -> Iterator[str]:
    width = min(max(len(column.name) for column in created.columns), 30)
    for column in created.columns:
        name = column.name if len(column.name) <= width else f"{column.name[: width - 1]}…"
        empty = f", {column.empty_cells:,} empty" if column.empty_cells else ""
        reason = f" ({column.reason})" if column.reason else ""
        contents = f"{column.kind:<6}  {column.description}{empty}{reason}"
        yield f"  {name:<{width}}  {column.use:<8}  {contents}"
    yield ""
    yield from (f"note: {_with_way_out(note)}" for note in created.notes)
    if any(column.use == "left out" for column in created.columns):
        yield "note: To use a column that was left out, name it with --keep."
    yield from (f"warning: {warning}" for warning in created.warnings)
    train, test, final = created.rows.values()
    yield ""
    yield f"  rows       {train:,} training, {test:,} held out, {final:,} final"
    yield f"  metric     {created.metric}"
    yield f"  baseline   {created.baseline:g} ({created.baseline_name})"
    yield f"  target     {created.target:g}"
    yield f"  reference  {created.reference:.5g} ({created.reference_name})"
    yield ""
    yield f"Wrote {created.folder}. Describe the data in its statement.md, then serve it:"
    yield f"  heldout serve --challenges {shlex.quote(str(created.folder.parent))}"
