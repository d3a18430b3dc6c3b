"""Finds, without running anything, the mistakes that should cost no attempt."""

import re
import symtable
import warnings

from heldout.grading.inside.advice import NO_PREDICT
from heldout.grading.inside.loading import source_lines
from heldout.grading.results import Grade, Verdict
from heldout.grading.text import storable

_FILENAME = "<precheck>"
_FORBIDDEN_CHARACTER = re.compile("[\x00\ud800-\udfff]")
# With one of these, a module can gain a name that its text never assigns.
_DYNAMIC = re.compile(
    r"import[\s\\]*\*|\b(?:globals|locals|vars|exec|eval|setattr|modules|__getattr__|__dict__)\b"
)


def precheck(code: str) -> Grade | None:
    """An `error` for a syntax error or a certainly missing `predict`; otherwise None."""
    source = "".join(source_lines(code))
    if found := _FORBIDDEN_CHARACTER.search(source):
        line = source.count("\n", 0, found.start()) + 1
        return _syntax_error(f"U+{ord(found[0]):04X} cannot appear in code; save as UTF-8", line)
    if not _cheap_to_parse(source):
        return None  # the sandbox has a time limit
    # A lasting filter, because `catch_warnings` is not safe among threads.
    warnings.filterwarnings("ignore", module=_FILENAME)
    try:
        names = symtable.symtable(source, _FILENAME, "exec")
        if _cheap_to_compile(source):
            compile(source, _FILENAME, "exec", dont_inherit=True)
    except SyntaxError as error:
        return _syntax_error(error.msg, error.lineno)
    except (RecursionError, MemoryError):
        return _syntax_error("the code is nested too deeply for Python to read", None)
    if _binds_predict(names) or _DYNAMIC.search(source):
        return None
    return Grade(verdict=Verdict.ERROR, message=NO_PREDICT)


def _cheap_to_parse(source: str) -> bool:
    """For each f-string field and each nested scope, Python may do work as long as the source."""
    openings = sum(map(source.count, ("{", "lambda", "def", "class", "for")))
    return openings * len(source) <= 100_000_000


def _cheap_to_compile(source: str) -> bool:
    """Only compiling finds a stray `return`, but each nested `finally` doubles its work."""
    return len(source) <= 32_000 and source.count("finally") <= 4


def _binds_predict(names: symtable.SymbolTable) -> bool:
    if "predict" not in names.get_identifiers():
        return False
    symbol = names.lookup("predict")
    return symbol.is_assigned() or symbol.is_imported() or symbol.is_declared_global()


def _syntax_error(reason: str, line: int | None) -> Grade:
    place = f" on line {line}" if line else ""
    message = storable(f"SyntaxError{place}: {reason[:300]}")
    return Grade(verdict=Verdict.ERROR, message=message, line=line or None)
