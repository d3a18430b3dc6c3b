"""The memory limit, and telling when code failed for want of memory."""

import ctypes
import mmap
import resource
import signal
from collections.abc import Callable

from heldout_sandbox.confinement.kernel import libc
from heldout_sandbox.wire import memory_margin

_CRASHES = (signal.SIGSEGV, signal.SIGBUS, signal.SIGABRT)
_reserve = mmap.mmap(-1, 4 << 20, flags=mmap.MAP_PRIVATE)
_margin = 0
_c_handlers: list[object] = []  # C holds only their addresses


def lower_limit(limit: int, value: int) -> None:
    _, ceiling = resource.getrlimit(limit)
    lowest = value if ceiling == resource.RLIM_INFINITY else min(value, ceiling)
    resource.setrlimit(limit, (lowest, lowest))


def limit(size_now: int, budget: int) -> int:
    global _margin
    _margin = memory_margin(budget)
    lower_limit(resource.RLIMIT_AS, size_now + budget)
    return resource.getrlimit(resource.RLIMIT_AS)[0]


def nearly_exhausted() -> bool:
    """Whether a failure now is best put down to memory: imports, threads and BLAS each fail
    in a way of their own. Always false outside a job."""
    try:
        if _margin:
            mmap.mmap(-1, _margin, flags=mmap.MAP_PRIVATE, prot=0).close()
    except (OSError, MemoryError):
        return True
    return False


def release_reserve() -> None:
    """Make room to report in."""
    _reserve.close()


def on_fatal_exhaustion(report: Callable[[], object]) -> None:
    """Call `report` when C code crashes or calls exit() near the limit. Nobody could tell
    afterwards: the kernel keeps no record of a dead process's size."""

    def check(_: object = None) -> None:
        if nearly_exhausted():
            report()

    def crashed(number: int) -> None:
        libc.signal(number, None)
        check()
        signal.raise_signal(number)

    at_crash = ctypes.CFUNCTYPE(None, ctypes.c_int)(crashed)
    at_exit = ctypes.CFUNCTYPE(None, ctypes.c_void_p)(check)
    _c_handlers.extend((at_crash, at_exit))
    for number in _CRASHES:
        libc.signal(number, at_crash)
    libc["__cxa_atexit"](at_exit, None, None)
