"""Which paths confined code may read: Python and the system's libraries, less what is hidden."""

import sys
import sysconfig
from collections.abc import Collection, Iterator
from pathlib import Path

_SYSTEM = ("/lib", "/lib64", "/usr/lib", "/usr/lib64", "/usr/local/lib", "/etc/ld.so.cache")


def library_roots() -> set[Path]:
    """Where libraries are. A checkout on `sys.path` is not among them."""
    candidates = [
        *map(Path, _SYSTEM),
        *(Path(prefix, "lib") for prefix in (sys.prefix, sys.base_prefix)),
        Path(sysconfig.get_path("stdlib")),
        *(path for path in map(Path, sys.path) if path.name in ("site-packages", "dist-packages")),
    ]
    return {path.resolve() for path in candidates if path.exists()}


def without(root: Path, hidden: Collection[Path]) -> Iterator[Path]:
    """Cover `root` but for the hidden paths in it. Landlock has no rule that denies."""
    if root in hidden:
        return
    if not any(root in path.parents for path in hidden):
        yield root
    elif root.is_dir():
        for entry in root.iterdir():
            if not entry.is_symlink():  # a rule would apply to the link's target
                yield from without(entry, hidden)
