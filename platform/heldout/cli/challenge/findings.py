"""Prints a check's report, whether it was made here or on the server."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

import click

from heldout.terminal import printable

if TYPE_CHECKING:
    from heldout.authoring.report import CheckReport, Figures

_COLOURS = {"error": "red", "warning": "yellow"}


def print_report(report: "CheckReport") -> None:
    if lines := [f"  {name:<12} {printable(text)}" for name, text in _describe(report.figures)]:
        click.echo("\n".join(lines) + "\n")
    for problem in report.problems:
        severity = click.style(problem.severity, fg=_COLOURS[problem.severity], bold=True)
        click.echo(f"{severity}: {printable(str(problem))}")
    counts = []
    for severity in _COLOURS:
        if count := sum(problem.severity == severity for problem in report.problems):
            counts.append(f"{count} {severity}{'s' * (count > 1)}")
    click.echo(f"{printable(report.slug)}: {', '.join(counts) or 'no problems'}.")


def _describe(figures: "Figures") -> Iterator[tuple[str, str]]:
    lines: dict[str, list[tuple[str, object]]] = {
        "rows": [(f"{{:,}} {split}", count) for split, count in figures.rows.items()],
        "metric": [("{}", figures.metric)],
        "starter": [("{:.5g}", figures.starter)],
        "baseline": [("{:.5g}", figures.baseline)],
        "target": [("{:g}", figures.target)],
        "reference": [
            ("{:.5g}", figures.reference),
            ("{:.5g} in practice", figures.reference_practice),
            ("{:.5g} on final rows", figures.reference_final),
            ("{:.2f} s", figures.reference_seconds),
        ],
        "by luck": [
            ("misses the target {:.1%} of the time", figures.chance_of_missing_target),
            ("passes the ceiling {:.1%}", figures.chance_of_passing_ceiling),
        ],
        "final target": [("{:g} is safe for honest work", figures.calibrated_final_target)],
    }
    for name, parts in lines.items():
        if known := [form.format(value) for form, value in parts if value is not None]:
            yield name, ", ".join(known)
