"""Reads a notebook's cells as Python statements, without running anything."""

import ast
import dis
import re
import textwrap
import warnings
from collections.abc import Iterator
from dataclasses import dataclass, field
from types import CodeType

# These cell magics run their cell as ordinary Python.
_PYTHON_CELL_MAGIC = re.compile(r"%%(time|capture|prun)\b")
_IPYTHON_LINE = re.compile(
    r"""\s*(
        [%!?]                              # %magic, !command, ?help
      | [\w.,()\[\] ]+ = \s* [%!]          # files = !ls
      | [\w.*]+ \?{1,2} \s* $              # help?
      | (pip|conda|cd|ls|cat) \s+ [\w./~-] # magics that work without their %
    )""",
    re.VERBOSE,
)
_CHANGING_METHODS = frozenset(
    {"add", "append", "clear", "extend", "insert", "pop", "remove", "reverse", "sort", "update"}
)


@dataclass(eq=False)
class Statement:
    cell: int
    line: int  # in the cell
    text: str
    node: ast.stmt | None = None  # None for what is not Python
    sets: set[str] = field(default_factory=set)
    changes: set[str] = field(default_factory=set)  # in place, as `name[0] = 1` does
    reads_now: set[str] = field(default_factory=set)
    reads_later: set[str] = field(default_factory=set)  # once a function of it is called
    sets_later: set[str] = field(default_factory=set)  # then too, through `global`


def read_cell(cell: int, source: str) -> list[Statement]:
    """Raises SyntaxError for a cell that Jupyter could not run either."""
    lines = re.split(r"\r\n?|\n", textwrap.dedent(source) if source[:1].isspace() else source)
    first = next((at for at, line in enumerate(lines) if line.strip()), 0)
    if lines[first].startswith("%%") and not _PYTHON_CELL_MAGIC.match(lines[first]):
        return [Statement(cell, first + 1, lines[first])]
    with warnings.catch_warnings(action="ignore"):
        tree, statements = _parse_around_magics(cell, lines)
        magic_lines = {magic.line for magic in statements}
        for node in tree.body:
            if node.lineno not in magic_lines:
                statements += _statements(cell, node, lines)
    return sorted(statements, key=lambda statement: statement.line)


def _parse_around_magics(cell: int, lines: list[str]) -> tuple[ast.Module, list[Statement]]:
    """Only a line that Python refuses is taken for a magic: `% 2` may continue a formula."""
    magics: list[Statement] = []
    while True:
        try:
            return ast.parse("\n".join(lines)), magics
        except SyntaxError as error:
            at = (error.lineno or 0) - 1
            if not (0 <= at < len(lines) and _IPYTHON_LINE.match(lines[at])):
                raise
        magic, end = lines[at].strip(), at + 1
        while lines[end - 1].endswith("\\") and end < len(lines):
            end += 1
        indent = lines[at][: lines[at].index(magic)]
        assigned = re.match(r"(?:%time\s+)?(\w+)\s*=(?!=)", magic)
        sets = {assigned[1]} if assigned and not indent else set()
        magics.append(Statement(cell, at + 1, magic, sets=sets))
        lines[at:end] = [f"{indent}pass", *[""] * (end - at - 1)]


def _statements(cell: int, node: ast.stmt, lines: list[str]) -> Iterator[Statement]:
    if isinstance(node, ast.Import) and len(node.names) > 1:
        for alias in node.names:
            single = ast.copy_location(ast.Import([alias]), node)
            yield _statement(cell, node.lineno, ast.unparse(single), single)
        return
    start = min(part.lineno for part in [node, *getattr(node, "decorator_list", ())])
    # Statements may share a line, and their columns count bytes.
    own = [line.encode() for line in lines[start - 1 : node.end_lineno]]
    own[-1] = own[-1][: node.end_col_offset]
    own[0] = own[0][node.col_offset :]
    yield _statement(cell, start, b"\n".join(own).decode(), node)


def _statement(cell: int, line: int, text: str, node: ast.stmt) -> Statement:
    statement = Statement(cell, line, text, node)
    flags = ast.PyCF_ALLOW_TOP_LEVEL_AWAIT
    code = compile(ast.Module([node], []), "<cell>", "exec", flags, dont_inherit=True)
    statement.sets = _names(code, "STORE_NAME", "DELETE_NAME")
    statement.reads_now = _names(code, "LOAD_NAME")
    for inner in _inner_code(code):
        statement.reads_now |= _names(inner, "LOAD_NAME") - _names(inner, "STORE_NAME")
        statement.reads_later |= _names(inner, "LOAD_GLOBAL")
        statement.sets_later |= _names(inner, "STORE_GLOBAL")
    if not isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef):
        statement.changes = set(_changed_names(node))
    return statement


def _names(code: CodeType, *operations: str) -> set[str]:
    return {step.argval for step in dis.get_instructions(code) if step.opname in operations}


def _inner_code(code: CodeType) -> Iterator[CodeType]:
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield constant
            yield from _inner_code(constant)


def _changed_names(node: ast.stmt) -> Iterator[str]:
    for part in ast.walk(node):
        if not isinstance(part, ast.Attribute | ast.Subscript):
            continue
        if not isinstance(part.ctx, ast.Load) or getattr(part, "attr", "") in _CHANGING_METHODS:
            owner = part.value
            while isinstance(owner, ast.Attribute | ast.Subscript):
                owner = owner.value
            if isinstance(owner, ast.Name):
                yield owner.id
