"""Reports, in one run, everything that is wrong with a challenge."""

from pathlib import Path

import numpy as np

from heldout.authoring.generator import GeneratorError, generate_rows
from heldout.authoring.overlaps import overlapping_windows
from heldout.authoring.report import CheckReport, Figures, Findings
from heldout.authoring.salvage import STATED_SCORES, practice_rows, usable_config, usable_rows
from heldout.authoring.solutions import SolutionChecks
from heldout.authoring.sources import find_source
from heldout.catalog.challenge import Challenge, Sheet
from heldout.catalog.config_file import CONFIG_FILE, line_of
from heldout.catalog.folder import SHEET_FILES, Contents, read_folder
from heldout.catalog.row_files import ROW_FILES
from heldout.catalog.rows import Dataset, Rows
from heldout.errors import HeldoutError
from heldout.grading.precheck import precheck
from heldout.grading.runner import Runner


def check_folder(
    folder: Path,
    runner: Runner,
    fetched_rows: Path | None = None,
    *,
    data: Path | None = None,
    sources: Path | None = None,
) -> CheckReport:
    """Given `data`, a `[source]` file there or in `sources` is used for rows not yet fetched."""
    contents = read_folder(folder, fetched_rows)
    findings = Findings(list(contents.problems))
    loads = all(problem.severity != "error" for problem in contents.problems)
    config, unknown = usable_config(contents.keys)
    if contents.keys:
        text = (folder / CONFIG_FILE).read_text("utf-8-sig")
        findings.key_lines = {key: line_of(key, text) for key in contents.keys}
    sheet = Sheet(config=config, **{"starter": "", **contents.texts})

    dataset = contents.dataset or usable_rows(folder, contents, config)
    if dataset is None and config.source and not (folder / ROW_FILES["train"]).exists():
        dataset = _rows_from_source(sheet, runner, data, sources, findings)
    if dataset is None:
        _examine_without_hidden_rows(folder, contents, sheet, runner, findings)
    else:
        _examine(Challenge(contents.slug, sheet, dataset), runner, findings, unknown)
    if contents.dataset is not None and "label" not in unknown:
        _compare_with_generator(sheet, contents.dataset, runner, findings)
    return findings.report(contents.slug, contents.challenge() if loads else None)


def check_challenge(challenge: Challenge, runner: Runner) -> CheckReport:
    """The checks that need no folder."""
    findings = Findings()
    _examine(challenge, runner, findings, frozenset())
    return findings.report(challenge.slug, challenge)


def _examine(
    challenge: Challenge, runner: Runner, findings: Findings, unknown: frozenset[str]
) -> None:
    # These load pandas, which a server does without until it checks a challenge.
    from heldout.authoring.leaks import leaking_columns, repeated_rows
    from heldout.authoring.signal import missing_signal

    config, dataset, figures = challenge.config, challenge.rows, findings.figures
    figures.metric, figures.target = config.metric, None if "target" in unknown else config.target
    figures.rows = {name: len(rows) for name, rows in dataset.splits().items() if name != "truth"}
    overlaps = list(overlapping_windows(dataset, config.window))
    findings.problems += [*repeated_rows(dataset), *overlaps]
    findings.problems += leaking_columns(dataset, series=bool(config.window or overlaps))
    predictions = SolutionChecks(challenge, runner, findings, unknown).run()
    findings.problems += missing_signal(dataset, predictions)


def _examine_without_hidden_rows(
    folder: Path, contents: Contents, sheet: Sheet, runner: Runner, findings: Findings
) -> None:
    from heldout.authoring.leaks import leaking_columns
    from heldout.authoring.signal import missing_signal

    if (dataset := practice_rows(folder, contents, sheet.config)) is None:
        for name in ("starter", "baseline", "reference"):
            if name in contents.texts and (mistake := precheck(contents.texts[name])):
                findings.error(SHEET_FILES[name], mistake.message, mistake.line)
        return
    twice = Dataset(dataset.train, dataset.train)
    findings.problems += leaking_columns(twice, series=bool(sheet.config.window))
    challenge = Challenge(contents.slug, sheet, dataset)
    predictions = SolutionChecks(challenge, runner, findings, STATED_SCORES).run()
    findings.problems += missing_signal(dataset, predictions)
    findings.figures = Figures()  # they are not of the hidden rows


def _rows_from_source(
    sheet: Sheet, runner: Runner, data: Path | None, sources: Path | None, findings: Findings
) -> Dataset | None:
    source = sheet.config.source
    assert source is not None
    try:
        content = find_source(source, data, sources, download=False) if data else None
        if content is not None or sheet.generator is None:  # which is an error of its own
            return generate_rows(sheet, content or b"", runner)
        findings.about_key(
            "source",
            f"The rows and solutions were not checked, as {source.file} is not here. Get it with "
            "`heldout challenge fetch`, or put it in a folder that HELDOUT_SOURCES names.",
        )
    except GeneratorError as error:
        findings.problems.append(error.problem)
    except (HeldoutError, OSError) as error:
        findings.about_key("source", str(error), "error")
    return None


def _compare_with_generator(
    sheet: Sheet, dataset: Dataset, runner: Runner, findings: Findings
) -> None:
    seed = sheet.config.seed
    if seed is None or sheet.generator is None or sheet.config.source:
        return
    try:
        made = generate_rows(sheet, seed, runner).splits()
    except GeneratorError as error:
        findings.problems.append(error.problem)
        return
    stored = dataset.splits()
    if differing := [
        file for name, file in ROW_FILES.items() if not _alike(made.get(name), stored.get(name))
    ]:
        message = f"From this seed, generate.py does not make the rows of {', '.join(differing)}."
        findings.about_key("seed", message)


def _alike(one: Rows | None, other: Rows | None) -> bool:
    if one is None or other is None:
        return one is other
    if one.columns != other.columns or len(one) != len(other):
        return False
    # Another machine's last digit may round the other way.
    pairs = (one.features, other.features), (one.labels, other.labels)
    return all(np.isclose(*pair, equal_nan=True).mean() >= 0.99 for pair in pairs)
