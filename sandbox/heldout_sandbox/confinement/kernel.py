"""The calls that Python's standard library lacks. Builds for old systems, such as conda's, also
lack `os.memfd_create` and `os.pidfd_open`, and close a range of descriptors one by one."""

import ctypes
import fcntl
import os
from enum import IntEnum

libc = ctypes.CDLL(None, use_errno=True)
_syscall = libc.syscall
_prctl = libc.prctl
_prctl.argtypes = (ctypes.c_int, *[ctypes.c_ulong] * 4)
_fork = ctypes.PyDLL(None, use_errno=True).fork  # keeps the GIL
_PIDFD_SEND_SIGNAL, _PIDFD_OPEN, _CLOSE_RANGE = 424, 434, 436  # the same on every architecture
_CLOSE_ON_EXEC, _ALLOW_SEALING = 1, 2
_ADD_SEALS, _EVERY_SEAL = 1033, 0xF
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


def memfd_create() -> int:
    return _checked(libc.memfd_create(b"heldout", _CLOSE_ON_EXEC | _ALLOW_SEALING))


def seal(memory_file: int) -> None:
    """Nobody can change its size or contents again."""
    fcntl.fcntl(memory_file, _ADD_SEALS, _EVERY_SEAL)


def pidfd_open(pid: int) -> int:
    return syscall(_PIDFD_OPEN, pid, 0)


def pidfd_send_signal(process: int, number: int) -> None:
    syscall(_PIDFD_SEND_SIGNAL, process, number, None, 0)


def close_range(first: int, last: int = (1 << 31) - 1) -> None:
    syscall(_CLOSE_RANGE, first, last, 0)


def fork() -> int:
    """For a process with one thread. `os.fork` would run the libraries' hooks, which cost every
    child 2 ms to reset locks that nobody holds and to drop fonts that were loaded on purpose."""
    return _checked(_fork())


def drop_privileges() -> None:
    """For good. Root keeps its uid, because Python may be installed in its 0700 home."""
    prctl(Option.NO_NEW_PRIVILEGES, 1)
    header = (ctypes.c_uint32 * 2)(_CAPABILITY_VERSION_3, 0)
    _checked(libc.capset(header, (ctypes.c_uint32 * 6)()))
