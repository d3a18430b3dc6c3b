"""Prints what became of a run or a submission."""

from heldout.cli.client.output import Document, counted, local_time, note, say
from heldout.cli.client.source import Source

_COLOURS = {"passed": "green", "below_target": "yellow", "held": "yellow"}
_MAX_LEFT_OUT_SHOWN = 20


def verdict_words(verdict: str) -> tuple[str, str]:
    """The verdict in words, and its colour."""
    return verdict.replace("_", " "), _COLOURS.get(verdict, "red")


def print_left_out(source: Source) -> None:
    if not source.left_out:
        return
    note(f"Left out of {source.path}:")
    for each in source.left_out[:_MAX_LEFT_OUT_SHOWN]:
        note(f"  cell {each['cell']}, line {each['line']}: {each['text']}")
    if (more := len(source.left_out) - _MAX_LEFT_OUT_SHOWN) > 0:
        note(f"  and {more:,} more, which --json lists")
    note("")


def print_submission(result: Document) -> None:
    _print_verdict(result, f", +{counted(result['points'], 'point')}" if result["points"] else "")
    facts = [f"Submission {result['id']}{'' if result['counts'] else ' cost no attempt'}."]
    if (left := result["attempts_left"]) is not None:
        reset = result["attempts_reset_at"]
        when = f"they reset at {local_time(reset, zone=True)}" if reset else "they do not reset"
        facts.append(f"{counted(left, 'attempt')} left; {when}.")
    say(" ".join(facts))
    if result["deadline_notice"]:
        say(result["deadline_notice"])


def print_run(result: Document) -> None:
    if result["stdout"]:
        say(result["stdout"].removesuffix("\n"))
        say("[The output was cut here.]\n" if result["stdout_cut"] else "")
    if result["traceback"]:
        say(result["traceback"])
    _print_verdict(result, " (practice)")
    if result["validation"]:
        _print_scores(result)
    for finding in result["diagnosis"]:
        say(f"\n{finding['text']}")
    if result["figure_files"]:
        say(f"\nSaved {', '.join(result['figure_files'])}.")
    elif result["figures"]:
        say(f"\nThe code drew {counted(len(result['figures']), 'figure')}: add --figures DIR.")


def _print_verdict(result: Document, remark: str) -> None:
    words, colour = verdict_words(result["verdict"])
    say(words.capitalize() + remark, colour=colour, bold=True)
    say(result["message"])


def _print_scores(result: Document) -> None:
    names = list(result["validation"])
    say("\n" + " " * 10 + "".join(f"{name.upper():>12}" for name in names), bold=True)
    for rows in ("training", "validation"):
        if scores := result[rows]:
            cells = (f"{scores[name]:.5g}" if name in scores else "-" for name in names)
            say(f"{rows:<10}" + "".join(f"{cell:>12}" for cell in cells))
    say(f"\nSplit: {result['method']}")
    if result["folds"]:
        say(f"By fold: {'  '.join(f'{score:.4g}' for score in result['folds'])}")
    if result["reliance"]:
        strongest = sorted(result["reliance"], key=lambda each: -each["effect"])[:5]
        effects = ", ".join(f"{each['column']} ({each['effect']:.3g})" for each in strongest)
        say(f"Relies most on: {effects}")
