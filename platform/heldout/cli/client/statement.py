"""A challenge in words, for `show` and for a pulled folder's statement.md."""

from heldout.cli.client.output import Document, counted, say


def describe_target(challenge: Document) -> str:
    sign = ">=" if challenge["higher_is_better"] else "<="
    return f"{challenge['metric_label']} {sign} {challenge['target']:g}"


def print_deadline(challenge: Document) -> None:
    """Kept out of statement.md, where an extension would leave it stale."""
    if assignment := challenge.get("assignment"):
        say(assignment["notice"], bold=True)


def describe_challenge(challenge: Document) -> str:
    """Markdown. The maths stays TeX, which a terminal's Markdown renderer would garble."""
    facts = [
        f"{challenge['difficulty']}, {counted(challenge['points'], 'point')}",
        f"Target: {describe_target(challenge)} "
        f"({challenge['baseline_name']}: {challenge['baseline']:g})",
        f"Rows: {challenge['train_rows']:,} for training, {challenge['test_rows']:,} hidden; "
        f"the label is `{challenge['label']}`",
        f"Limits: {challenge['time_limit_seconds']:g} s, {challenge['memory_limit_mb']} MB",
    ]
    if challenge["source"]:
        facts.append(f"Data: {challenge['source']['credit']}")
    listed = "\n".join(f"- {fact}" for fact in facts)
    return f"# {challenge['title']}\n\n{listed}\n\n{challenge['statement']}".rstrip() + "\n"
