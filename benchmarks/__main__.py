"""`python -m benchmarks [ROW...]`"""

import click

from benchmarks import class_size, grading, report, rush, table_size

ROWS = {
    row.__name__: row
    for row in (
        grading.latency,
        rush.rush,
        rush.streams,
        grading.batches,
        grading.practice,
        grading.command,
        table_size.million,
        table_size.authoring,
        class_size.boards,
        class_size.gradebook,
        grading.worker,
        grading.start,
        grading.memory,
        table_size.explore,
        class_size.roster,
        class_size.upkeep,
    )
}


@click.command(epilog="\b\n" + "\n".join(f"{name:<10} {row.__doc__}" for name, row in ROWS.items()))
@click.argument("names", metavar="[ROW]...", nargs=-1, type=click.Choice(list(ROWS)))
def main(names):
    """Measure the rows that are named, or all of them. Run it on an idle machine.

    "Cold" is a fresh one-thread Python process that loads the rows, runs the same solution and
    computes R². Times are medians.
    """
    report.heading()
    for name in names or ROWS:
        print(f"\n{name}: {ROWS[name].__doc__}", flush=True)
        ROWS[name]()


main()
