"""Reads code for the mistakes that should cost no attempt, and runs none of it."""

import json
import re
import symtable
import warnings

from heldout.grading.inside.advice import NO_PREDICT
from heldout.grading.inside.loading import source_lines

Mistake = tuple[str, int | None]  # the message, and the line to blame

_FILENAME = "<precheck>"
_FORBIDDEN_CHARACTER = re.compile("[\x00\ud800-\udfff]")
# With one of these, a module can gain a name that its text never assigns.
_DYNAMIC = re.compile(
    r"import[\s\\]*\*|\b(?:globals|locals|vars|exec|eval|setattr|modules|__getattr__|__dict__)\b"
)


def serve(inputs: list[memoryview]) -> bytes:
    """`find_mistake` as a job, with JSON in and out."""
    return json.dumps(find_mistake(json.loads(bytes(inputs[0])))).encode()


def find_mistake(code: str) -> Mistake | None:
    """A syntax error or a certainly missing `predict`. Contrived code can take very long."""
    source = "".join(source_lines(code))
    if found := _FORBIDDEN_CHARACTER.search(source):
        line = source.count("\n", 0, found.start()) + 1
        return _syntax_error(f"U+{ord(found[0]):04X} cannot appear in code; save as UTF-8", line)
    # A lasting filter, because `catch_warnings` is not safe among threads.
    warnings.filterwarnings("ignore", module=_FILENAME)
    try:
        compile(source, _FILENAME, "exec", dont_inherit=True)
        names = symtable.symtable(source, _FILENAME, "exec")
    except SyntaxError as error:
        return _syntax_error(error.msg, error.lineno)
    except (RecursionError, MemoryError):
        return _syntax_error("the code is nested too deeply for Python to read", None)
    return None if _binds_predict(names) or _DYNAMIC.search(source) else (NO_PREDICT, None)


def _binds_predict(names: symtable.SymbolTable) -> bool:
    if "predict" not in names.get_identifiers():
        return False
    symbol = names.lookup("predict")
    return symbol.is_assigned() or symbol.is_imported() or symbol.is_declared_global()


def _syntax_error(reason: str, line: int | None) -> Mistake:
    place = f" on line {line}" if line else ""
    return f"SyntaxError{place}: {reason[:300]}", line or None
