"""Runs source text as a module that behaves as if it had been imported from a file."""

import io
import linecache
import sys
from types import ModuleType


def source_lines(code: str) -> list[str]:
    """The lines as Python numbers them, with no byte-order mark and plain line ends."""
    return io.StringIO(code.removeprefix("\ufeff"), newline=None).readlines()


def load_module(code: str, filename: str, name: str = "solution") -> ModuleType:
    """Registered by name and by file, so that dataclasses, pickle and tracebacks find it."""
    lines = source_lines(code)
    linecache.cache[filename] = (len(code), None, lines, filename)
    module = sys.modules[name] = ModuleType(name)
    module.__file__ = filename
    exec(compile("".join(lines), filename, "exec", dont_inherit=True), vars(module))
    return module
