"""`heldout run` and `heldout submit`."""

import base64
from collections.abc import Callable
from pathlib import Path

import click

from heldout.cli.client.files import write_whole
from heldout.cli.client.folder import connect
from heldout.cli.client.output import Document, json_option, print_json
from heldout.cli.client.results import print_left_out, print_run, print_submission
from heldout.cli.client.source import Source, Target, find_target, read_source
from heldout.cli.client.work import allowance, practise_on_site, submit_once
from heldout.cli.completion import complete_slug_or_file
from heldout.cli.main import COULD_NOT_RUN, NOT_PASSED
from heldout.errors import InvalidError

EXIT_CODES = {"passed": 0, "grader_fault": COULD_NOT_RUN}

slug_argument = click.argument("slug", required=False, shell_complete=complete_slug_or_file)
file_argument = click.argument("file", required=False, type=click.Path(readable=False))


@click.command()
@slug_argument
@file_argument
@click.option("--local", is_flag=True, help="Run on this computer, offline, with no limits.")
@click.option("--folds", is_flag=True, help="Use five folds, however many rows there are.")
@click.option(
    "--figures",
    metavar="DIR",
    type=click.Path(file_okay=False, path_type=Path),
    help="Save the code's plots there, as figure-1.png and so on.",
)
@json_option
def run(
    slug: str | None,
    file: str | None,
    local: bool,
    folds: bool,
    figures: Path | None,
    as_json: bool,
) -> None:
    """Practise on the training rows, at no cost in attempts.

    Shows prints, tracebacks, training and validation scores and a diagnosis. FILE is a Python
    file or a notebook. Exits with 0 if it passed, 1 if not and 2 if it could not be run.

    \b
    Examples:
      heldout run                    # in a pulled folder
      heldout run --local            # stops at breakpoint()
      heldout run noisy-quadratic fit.py --figures plots
    """
    target = find_target(slug, file, "run")
    source = _read(target, as_json)
    if not local:
        api = connect(target.folder).require_token()
        result = practise_on_site(api, target.slug, source.code, folds=folds)
    elif target.folder and target.folder.slug == target.slug:
        from heldout.cli.client.offline import practise_here

        result = practise_here(target.folder, source, folds=folds, keep_stdout_clear=as_json)
    else:
        raise InvalidError(f"--local needs the training rows: run `heldout pull {target.slug}`.")
    result["figure_files"] = _save_figures(result["figures"], figures) if figures else []
    _finish(source.locate(result), print_json if as_json else print_run)


@click.command()
@slug_argument
@file_argument
@json_option
def submit(slug: str | None, file: str | None, as_json: bool) -> None:
    """Have a solution graded on the hidden rows.

    FILE is a Python file, a notebook, or - for standard input. Exits with 0 if it passed, 1 if
    not and 2 if it could not be graded.

    \b
    Examples:
      heldout submit                 # in a pulled folder
      heldout submit analysis.ipynb  # in a pulled folder
      heldout submit noisy-quadratic fit.py
    """
    target = find_target(slug, file, "submit")
    source = _read(target, as_json)
    api = connect(target.folder).require_token()
    result = submit_once(api, target.slug, source.code) | allowance(api, target.slug)
    _finish(source.locate(result), print_json if as_json else print_submission)


def _read(target: Target, as_json: bool) -> Source:
    source = read_source(target.file)
    if not as_json:
        print_left_out(source)
    return source


def _save_figures(figures: list[str], folder: Path) -> list[str]:
    saved = []
    for number, figure in enumerate(figures, 1):
        folder.mkdir(parents=True, exist_ok=True)
        write_whole(path := folder / f"figure-{number}.png", base64.b64decode(figure))
        saved.append(str(path))
    return saved


def _finish(result: Document, show: Callable[[Document], None]) -> None:
    show(result)
    raise click.exceptions.Exit(EXIT_CODES.get(result["verdict"], NOT_PASSED))
