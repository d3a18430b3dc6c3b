"""`heldout challenge check`."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from heldout.cli.challenge.findings import print_report
from heldout.errors import NotFoundError

if TYPE_CHECKING:
    from heldout.authoring.report import CheckReport

HAS_ERRORS = 1


@click.command()
@click.argument("folder", metavar="DIR", type=click.Path(path_type=Path))
@click.option("--json", "as_json", is_flag=True, help="Print the report as JSON.")
def check(folder: Path, as_json: bool) -> None:
    """Report everything that is wrong with a challenge folder.

    Runs its starter, baseline, reference and generator in the sandbox, and looks for leaks,
    missing signal and targets that depend on luck. Exits with 1 if there are errors.

    \b
    Example:
      heldout challenge check my-challenges/house-prices
    """
    if not folder.is_dir():
        raise NotFoundError(f"There is no folder {folder}.")
    report = _check(folder)
    if as_json:
        click.echo(report.model_dump_json(indent=2, ensure_ascii=True))
    else:
        print_report(report)
    if not report.ok:
        raise click.exceptions.Exit(HAS_ERRORS)


def _check(folder: Path) -> "CheckReport":
    from heldout.authoring.sandbox import await_sandbox, launch_sandbox

    with launch_sandbox() as sandbox:
        from heldout.authoring.check import check_folder
        from heldout.settings import read_settings

        settings = read_settings()
        await_sandbox(sandbox)
        return check_folder(folder, sandbox, data=settings.data, sources=settings.sources)
