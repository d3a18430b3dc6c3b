"""Makes a solution from a notebook: its imports, functions, classes and constants, in order.

All else is left out. If `predict` depends on something that is left out, the notebook is refused:
what would be graded is not what the learner saw working.
"""

import ast
import re
import sys
from bisect import bisect_left
from collections import defaultdict
from itertools import pairwise
from pathlib import Path

from heldout.cli.client.cells import Statement, read_cell
from heldout.cli.client.files import read_json
from heldout.cli.client.source import Source
from heldout.errors import InvalidError

_ON_EVERY_SITE = {"matplotlib", "numpy", "pandas", "scipy", "sklearn", *sys.stdlib_module_names}
_DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)
_IMPORTS = (ast.Import, ast.ImportFrom)
_CONSTANT_PARTS = (
    *(ast.Constant, ast.Tuple, ast.List, ast.Set, ast.Dict, ast.Name, ast.expr_context),
    *(ast.UnaryOp, ast.unaryop, ast.BinOp, ast.operator),
)
_EXCERPT_LENGTH = 60


def read_notebook(path: Path) -> Source:
    statements = _read_statements(path)
    sent = _choose(path, statements)
    kept = sorted((each for each in statements if each in sent), key=_follows_future_imports)
    lines, origins = [], []
    for statement in kept:
        own = statement.text.split("\n") + [""] * isinstance(statement.node, _DEFINITIONS)
        lines += own
        origins += [(statement.cell, statement.line + step) for step in range(len(own))]
    left_out = [
        {"cell": each.cell, "line": each.line, "text": _excerpt(each)}
        for each in statements
        if each not in sent
    ]
    return Source(path, "\n".join(lines) + "\n", origins, left_out)


def _read_statements(path: Path) -> list[Statement]:
    remedy = "is not a Jupyter notebook (format 4). Open it and save it again."
    statements = []
    for number, cell in enumerate(read_json(path, {"cells": list}, remedy)["cells"], 1):
        try:
            source = "".join(cell["source"]) if cell["cell_type"] == "code" else ""
        except (KeyError, TypeError):
            raise InvalidError(f"{path} {remedy}") from None
        try:
            statements += read_cell(number, source)
        except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
            # Passing over a broken definition could send an older one in its place.
            if re.search(r"^\s*(def|class|import|from)\s", source, re.MULTILINE):
                line, reason = getattr(error, "lineno", None) or 1, getattr(error, "msg", error)
                raise InvalidError(
                    f"{path}, cell {number}, line {line}: SyntaxError: {reason}"
                ) from error
            statements.append(Statement(number, 1, source.strip()))
    return statements


class _Names:
    """Which statement gives a name its value, when the cells are run from top to bottom."""

    def __init__(self, statements: list[Statement]) -> None:
        self._statements = statements
        self._positions = {statement: at for at, statement in enumerate(statements)}
        self._setters: dict[str, list[int]] = defaultdict(list)
        for at, statement in enumerate(statements):
            # `np.append(...)` and `plt.rcParams[...] = ...` leave a module the same module.
            changed = {name for name in statement.changes if not self._is_import(name)}
            for name in statement.sets | changed:
                self._setters[name].append(at)

    def _is_import(self, name: str) -> bool:
        setter = self.setter(name)
        return setter is None or isinstance(setter.node, _IMPORTS)

    def setter(self, name: str, before: Statement | None = None) -> Statement | None:
        places = self._setters[name]
        count = bisect_left(places, self._positions[before]) if before else len(places)
        return self._statements[places[count - 1]] if count else None

    def read_now(self, statement: Statement) -> list[tuple[str, Statement]]:
        found = [(name, self.setter(name, statement)) for name in sorted(statement.reads_now)]
        return [(name, setter) for name, setter in found if setter]

    def read_later(self, statement: Statement) -> list[tuple[str, Statement]]:
        found = [(name, self.setter(name)) for name in sorted(statement.reads_later)]
        return [(name, setter) for name, setter in found if setter]


def _choose(path: Path, statements: list[Statement]) -> set[Statement]:
    names = _Names(statements)
    sent = _needed(path, names)
    _require_no_setup_call(path, statements, names, sent)
    _require_plain_python(path, statements, sent)
    # The rest goes along unless it would fail there, as `import seaborn` or `def plot(rows=df)`.
    for statement in statements:
        node = statement.node
        loads = all(setter in sent for _, setter in names.read_now(statement))
        if isinstance(node, _IMPORTS):
            loads = _package(node) in _ON_EVERY_SITE
        elif not isinstance(node, _DEFINITIONS) and statement.reads_now:
            loads = loads and len(names.read_now(statement)) == len(statement.reads_now)
        if loads and _may_be_sent(node):
            sent.add(statement)
    return sent


def _needed(path: Path, names: _Names) -> set[Statement]:
    if (predict := names.setter("predict")) is None:
        raise InvalidError(f"No cell of {path} defines predict(train_X, train_y, test_X).")
    needed, pending = set(), [("predict", predict)]
    while pending:
        name, statement = pending.pop()
        if not _may_be_sent(statement.node):
            raise _cannot_be_sent(path, name, statement)
        if statement not in needed:
            needed.add(statement)
            pending += names.read_now(statement) + names.read_later(statement)
    return needed


def _require_no_setup_call(
    path: Path, statements: list[Statement], names: _Names, needed: set[Statement]
) -> None:
    """A call such as `tune()` is left out, and with it what it sets through `global`."""
    read = {name for statement in needed for name in statement.reads_later}
    for statement in statements:
        for _, called in [] if _may_be_sent(statement.node) else names.read_now(statement):
            if called not in needed and (lost := called.sets_later & read):
                raise _cannot_be_sent(path, min(lost), statement)


def _cannot_be_sent(path: Path, name: str, statement: Statement) -> InvalidError:
    advice = "Compute it inside predict, or write its value out."
    return InvalidError(
        f"{path}, cell {statement.cell}, line {statement.line}: the solution needs `{name}` from "
        f"`{_excerpt(statement)}`, but only imports, functions, classes and constants are sent. "
        f"{'Define it with def.' if name == 'predict' else advice}"
    )


def _require_plain_python(path: Path, statements: list[Statement], needed: set[Statement]) -> None:
    """A magic inside a function is a step of it, which cannot just be dropped."""
    for outer, inner in pairwise(statements):
        last_line = outer.line + outer.text.count("\n")
        if (
            outer in needed
            and not inner.node
            and inner.cell == outer.cell
            and inner.line <= last_line
        ):
            raise InvalidError(
                f"{path}, cell {inner.cell}, line {inner.line}: `{_excerpt(inner)}` works only in "
                "a notebook. Take it out of the solution."
            )


def _may_be_sent(node: ast.stmt | None) -> bool:
    if isinstance(node, ast.Assign | ast.AnnAssign) and node.value is not None:
        targets = node.targets if isinstance(node, ast.Assign) else [node.target]
        parts = (part for side in (*targets, node.value) for part in ast.walk(side))
        return all(isinstance(part, _CONSTANT_PARTS) for part in parts)
    return isinstance(node, _DEFINITIONS + _IMPORTS)


def _package(node: ast.Import | ast.ImportFrom) -> str:
    module = node.names[0].name if isinstance(node, ast.Import) else node.module or ""
    return module.partition(".")[0]


def _follows_future_imports(statement: Statement) -> bool:
    return not (isinstance(statement.node, _IMPORTS) and _package(statement.node) == "__future__")


def _excerpt(statement: Statement) -> str:
    first = statement.text.partition("\n")[0][:_EXCERPT_LENGTH]
    return first if first == statement.text else f"{first} ..."
