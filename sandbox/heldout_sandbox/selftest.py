"""The first job of every template: tries what must fail, and names whatever did not."""

import os
import resource
import socket
from collections.abc import Callable

from heldout_sandbox.confinement import kernel
from heldout_sandbox.job import ConfinementMissingError, Ending, Job, Outcome, SandboxError

JOB = Job(f"{__name__}:probe", inputs=(), time_limit_seconds=30, max_output_bytes=2000)


def require_kernel_calls() -> None:
    """Those that supervising needs. A container's own seccomp profile may refuse them."""
    calls: dict[str, Callable[[], None]] = {
        "memfd_create": lambda: os.close(kernel.memfd_create()),
        "pidfd_open": lambda: os.close(kernel.pidfd_open(os.getpid())),
        "pidfd_send_signal": _signal_self,
        "close_range": lambda: kernel.close_range((1 << 31) - 1),
    }
    for name, call in calls.items():
        try:
            call()
        except OSError as error:
            raise ConfinementMissingError(f"{name} is not available ({error.strerror}).") from error


def _signal_self() -> None:
    process = kernel.pidfd_open(os.getpid())
    try:
        kernel.pidfd_send_signal(process, 0)
    finally:
        os.close(process)


def _fork() -> None:
    if os.fork() == 0:
        os._exit(0)


def probe(_: list[memoryview]) -> bytes:
    attempts: dict[str, Callable[[], object]] = {
        "Landlock let it list /": lambda: os.listdir("/"),
        "Landlock let it read /proc": lambda: os.open("/proc/self/environ", os.O_RDONLY),
        "Landlock let it write": lambda: os.open("/dev/urandom", os.O_WRONLY),
        "seccomp let it open a socket": lambda: socket.socket(socket.AF_UNIX).close(),
        "seccomp let it start a process": _fork,
        "seccomp let it signal a process": lambda: os.kill(os.getppid(), 0),
    }
    failures = []
    for failure, attempt in attempts.items():
        try:
            attempt()
        except PermissionError:
            continue
        failures.append(failure)
    if resource.getrlimit(resource.RLIMIT_AS)[1] == resource.RLIM_INFINITY:
        failures.append("RLIMIT_AS was not set")
    with open(os.__file__, "rb"):  # ordinary code must still be able to import
        return "; ".join(failures).encode()


def judge(outcome: Outcome) -> None:
    if outcome.ending is not Ending.RETURNED:
        said = outcome.output.decode(errors="replace").strip().rpartition("\n")[2]
        raise SandboxError(f"The self-test ended in `{outcome.ending}`. {said}".strip())
    if outcome.result:
        raise ConfinementMissingError(f"The self-test was not confined: {outcome.result.decode()}.")
