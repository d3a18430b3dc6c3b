"""The whole policy: worked out once in the template, so that a child has little left to do."""

import os
import posix
import resource
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from heldout_sandbox.confinement import landlock, readable, seccomp
from heldout_sandbox.confinement.kernel import Option, prctl
from heldout_sandbox.confinement.landlock import READ_FILE, WRITE_FILE, Rule, reading

MOST_DESCRIPTORS = 256
_NULL = Rule(os.devnull, READ_FILE | WRITE_FILE)
_RANDOM = Rule("/dev/urandom", READ_FILE)
_OWN_MAPS = Rule("/proc/self/maps", READ_FILE)  # threadpoolctl finds BLAS there


class Policy:
    """Two Landlock layers. The template's leaves out what is hidden, which can take hundreds of
    rules; a child's is short, and takes away all of /proc but its own memory map."""

    def __init__(self, newest_abi: int | None) -> None:
        self._abi = min(landlock.offered_abi(), newest_abi or landlock.NEWEST_ABI)
        seccomp.require_support()
        self._filter = seccomp.compile_filter(os.uname().machine)
        self._child_rules: list[bytes] = []

    def confine_template(self, hidden: Iterable[Path]) -> None:
        roots = readable.library_roots()
        resolved = {path.resolve() for path in hidden}
        sys.path[:] = [
            entry
            for entry in sys.path
            if any(Path(entry).resolve().is_relative_to(root) for root in roots)
        ]
        _remember_listings(
            entry
            for entry in sys.path
            if any(Path(entry).resolve() in path.parents for path in resolved)
        )
        devices = [_NULL, _RANDOM]
        visible = {path for root in roots for path in readable.without(root, resolved)}
        rules = [reading(str(path)) for path in (*visible, "/proc")]
        landlock.restrict(self._abi, _one_at_a_time([*rules, *devices]))
        outermost = [reading(str(root)) for root in roots if roots.isdisjoint(root.parents)]
        self._child_rules = [landlock.open_rule(rule) for rule in (*outermost, *devices)]
        for limit in (resource.RLIMIT_CORE, resource.RLIMIT_FSIZE):
            resource.setrlimit(limit, (0, 0))

    def confine_child_files(self) -> None:
        """Leaves descriptors open, for the caller to close."""
        landlock.restrict(self._abi, [*self._child_rules, landlock.open_rule(_OWN_MAPS)])

    def confine_child_calls(self) -> None:
        # Held open, or the kernel may forget this file and with it the rule.
        os.open(_OWN_MAPS.path, os.O_PATH)
        prctl(Option.DUMPABLE, 0)  # RLIMIT_CORE does not stop a dump that is piped to a program
        resource.setrlimit(resource.RLIMIT_NOFILE, (MOST_DESCRIPTORS, MOST_DESCRIPTORS))
        resource.setrlimit(resource.RLIMIT_SIGPENDING, (64, 64))  # queued in kernel memory
        seccomp.install(self._filter)


def _one_at_a_time(rules: Iterable[Rule]) -> Iterator[bytes]:
    for rule in rules:
        opened = landlock.open_rule(rule)
        yield opened
        landlock.close_rule(opened)


def _remember_listings(folders: Iterable[str]) -> None:
    """Imports list site-packages, but the right to do so would extend to a hidden folder in it."""
    list_folder = os.listdir
    listings = {folder: list_folder(folder) for folder in folders if os.path.isdir(folder)}

    def listdir(path: Any = None) -> Any:
        return list(listings[path]) if path in listings else list_folder(path)

    if listings:
        os.listdir = posix.listdir = listdir
