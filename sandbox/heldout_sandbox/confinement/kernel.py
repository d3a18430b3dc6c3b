"""The calls that Python's standard library lacks."""

import ctypes
import os
from enum import IntEnum

libc = ctypes.CDLL(None, use_errno=True)
_syscall = libc.syscall
_prctl = libc.prctl
_prctl.argtypes = (ctypes.c_int, *[ctypes.c_ulong] * 4)
_fork = ctypes.PyDLL(None, use_errno=True).fork  # keeps the GIL
_CAPABILITY_VERSION_3 = 0x20080522


class Option(IntEnum):
    PARENT_DEATH_SIGNAL = 1
    DUMPABLE = 4
    SECCOMP = 22
    NO_NEW_PRIVILEGES = 38


def _checked(result: int) -> int:
    if result < 0:
        number = ctypes.get_errno()
        raise OSError(number, os.strerror(number))
    return result


def syscall(number: int, *arguments: int | bytes | None) -> int:
    words = [ctypes.c_long(each) if isinstance(each, int) else each for each in arguments]
    return _checked(_syscall(ctypes.c_long(number), *words))


def prctl(option: Option, first: int, second: int = 0) -> None:
    _checked(_prctl(option, first, second, 0, 0))


def fork() -> int:
    """For a process with one thread. `os.fork` would run the libraries' hooks, which cost every
    child 2 ms to reset locks that nobody holds and to drop fonts that were loaded on purpose."""
    return _checked(_fork())


def drop_privileges() -> None:
    """For good. Root keeps its uid, because Python may be installed in its 0700 home."""
    prctl(Option.NO_NEW_PRIVILEGES, 1)
    header = (ctypes.c_uint32 * 2)(_CAPABILITY_VERSION_3, 0)
    _checked(libc.capset(header, (ctypes.c_uint32 * 6)()))
