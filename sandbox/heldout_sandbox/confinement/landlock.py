"""Landlock decides which files can be opened."""

import errno
import os
import struct
from collections.abc import Iterable
from dataclasses import dataclass

from heldout_sandbox.confinement.kernel import syscall
from heldout_sandbox.job import ConfinementMissingError

OLDEST_ABI = 1

_CREATE_RULESET, _ADD_RULE, _RESTRICT_SELF = 444, 445, 446  # the same on every architecture
_ASK_VERSION = _PATH_BENEATH = 1
WRITE_FILE, READ_FILE, READ_FOLDER = 1 << 1, 1 << 2, 1 << 3

# How many rights of each kind an ABI knows: files, network, scopes. All of them are withheld.
_RIGHT_COUNTS = {
    1: (13, 0, 0),
    2: (14, 0, 0),  # moving between folders
    3: (15, 0, 0),  # truncating
    4: (15, 2, 0),  # TCP
    5: (16, 2, 0),  # device ioctls
    6: (16, 2, 2),  # signals and abstract sockets
}
NEWEST_ABI = max(_RIGHT_COUNTS)


@dataclass(frozen=True)
class Rule:
    """Rights to a file, or to everything beneath a folder."""

    path: str
    rights: int


def reading(path: str) -> Rule:
    return Rule(path, READ_FILE | READ_FOLDER if os.path.isdir(path) else READ_FILE)


def offered_abi() -> int:
    return _call(_CREATE_RULESET, None, 0, _ASK_VERSION)


def _call(number: int, *arguments: int | bytes | None) -> int:
    try:
        return syscall(number, *arguments)
    except OSError as error:
        if error.errno == errno.EOPNOTSUPP:
            remedy = "Add `landlock` to the kernel's `lsm=` boot parameter."
        elif error.errno in (errno.ENOSYS, errno.EPERM):
            remedy = "It needs Linux 5.13 or later and, in a container, a profile that allows it."
        else:
            raise
        raise ConfinementMissingError(
            f"Landlock is not available ({error.strerror}). {remedy}"
        ) from error


def open_rule(rule: Rule) -> bytes:
    """The rule as the kernel takes it. Leaves a descriptor of the path open."""
    return struct.pack("=Qi", rule.rights, os.open(rule.path, os.O_PATH))


def close_rule(opened: bytes) -> None:
    os.close(struct.unpack("=Qi", opened)[1])


def restrict(abi: int, opened_rules: Iterable[bytes]) -> None:
    """Add a layer to the calling thread. A path must be allowed by every layer."""
    withheld = struct.pack("=3Q", *[(1 << count) - 1 for count in _RIGHT_COUNTS[abi]])
    ruleset = _call(_CREATE_RULESET, withheld, len(withheld), 0)
    for rule in opened_rules:
        _call(_ADD_RULE, ruleset, _PATH_BENEATH, rule, 0)
    _call(_RESTRICT_SELF, ruleset, 0)
    os.close(ruleset)
