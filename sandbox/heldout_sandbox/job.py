"""What goes into the sandbox and what comes out: plain data, importable on any system."""

from dataclasses import dataclass
from enum import StrEnum


@dataclass(frozen=True)
class Job:
    """One call of `entry(inputs: list[memoryview]) -> bytes` in a fresh, confined process."""

    entry: str  # "module:function", from a module that the template preloaded
    inputs: tuple[bytes | memoryview, ...]  # the entry gets private, writable copies
    time_limit_seconds: float = 10.0
    memory_limit_mb: int = 1024
    max_result_bytes: int = 1 << 20
    max_output_bytes: int = 0  # of stdout and stderr together; the rest is dropped
    want_stack: bool = False  # at the time limit, find out where the code was


class Ending(StrEnum):
    RETURNED = "returned"
    TIME_LIMIT = "time_limit"
    MEMORY_LIMIT = "memory_limit"
    RESULT_TOO_LARGE = "result_too_large"
    DIED = "died"  # exited, crashed or sent something that is not a result


@dataclass(frozen=True)
class Frame:
    filename: str
    line: int
    function: str


@dataclass(frozen=True)
class Outcome:
    """Untrusted code chose every field but `ending`, and can choose among its values."""

    ending: Ending
    result: bytes = b""
    output: bytes = b""
    output_cut: bool = False
    exit_status: int | None = None  # after DIED; negative for a signal
    stack: tuple[Frame, ...] = ()  # after TIME_LIMIT with `want_stack`; innermost last


class SandboxError(Exception):
    """The sandbox failed, not the code in it. The same job may be tried again."""


class ConfinementMissingError(SandboxError):
    """This host cannot confine code. The text names the missing feature."""
