"""What the supervisor, the template and a child say to each other."""

import re
import signal
import struct
from typing import NamedTuple

from heldout_sandbox.job import Ending, Frame

# On the control socket, to the supervisor. The last two are followed by a message.
SPARE, CONFINEMENT_MISSING, FAILED = b"S", b"C", b"F"

# On a child's channel: STARTED before any untrusted code runs, then one reply.
STARTED = struct.Struct("=Q")  # holds the size in bytes that the child may grow to
RESULT_MARK = b"\xf5result\n"
OUT_OF_MEMORY = b"\xf5memory\n"
_LENGTH = struct.Struct("=Q")
_HEADER_BYTES = len(RESULT_MARK) + _LENGTH.size

EXIT_STATUS = struct.Struct("=i")
STACK_SIGNAL = signal.SIGRTMAX
MOST_MESSAGE_BYTES = 1 << 16
MOST_INPUT_FILES = 64
_FRAME = re.compile(rb'^  File "(.{1,600})", line (\d{1,9}) in (.{1,600})$', re.MULTILINE)


class SpareDescriptors(NamedTuple):
    """What a new child hands to the supervisor."""

    channel: int
    output: int
    exit_status: int  # written by the template, once it has reaped the child
    process: int  # a pidfd
    status: int  # /proc/PID/status
    threads: int  # /proc/PID/task


class Order(NamedTuple):
    """A job as the child receives it, beside the files that hold its inputs."""

    entry: str
    places: list[tuple[int, int, int]]  # file number, start and end of each input
    time_limit_seconds: float
    memory_limit_bytes: int
    max_output_bytes: int


def result_header(length: int) -> bytes:
    return RESULT_MARK + _LENGTH.pack(length)


class ReplyParser:
    """Reads what untrusted code sent. Never raises, and keeps no more than the stated size."""

    def __init__(self, max_result_bytes: int) -> None:
        self.ending: Ending | None = None
        self.result = b""
        self._max_result_bytes = max_result_bytes
        self._header = b""
        self._missing = 0
        self._body = bytearray()

    def feed(self, data: bytes) -> None:
        if self.ending is None and len(self._header) < _HEADER_BYTES:
            wanted = _HEADER_BYTES - len(self._header)
            self._header += data[:wanted]
            data = data[wanted:]
            self._read_header()
        if self.ending is None and len(self._header) == _HEADER_BYTES:
            self._body += data[: self._missing]
            self._missing = max(0, self._missing - len(data))
            if not self._missing:
                self.ending, self.result = Ending.RETURNED, bytes(self._body)

    def _read_header(self) -> None:
        mark = self._header[: len(RESULT_MARK)]
        if mark == OUT_OF_MEMORY:
            self.ending = Ending.MEMORY_LIMIT
        elif not (RESULT_MARK.startswith(mark) or OUT_OF_MEMORY.startswith(mark)):
            self.ending = Ending.DIED
        elif len(self._header) == _HEADER_BYTES:
            (self._missing,) = _LENGTH.unpack_from(self._header, len(mark))
            if self._missing > self._max_result_bytes:
                self.ending = Ending.RESULT_TOO_LARGE


def parse_stack(dump: bytes) -> tuple[Frame, ...]:
    """The frames in what `faulthandler` wrote, innermost last."""
    return tuple(
        Frame(_unescaped(filename), int(line), _unescaped(function))
        for filename, line, function in reversed(_FRAME.findall(dump))
    )


def _unescaped(name: bytes) -> str:
    text = re.sub(rb"\\(?![xuU])", rb"\\\\", name).decode("unicode_escape", "replace")
    return text.encode(errors="replace").decode()  # no lone surrogates


def memory_margin(memory_limit_bytes: int) -> int:
    """A crash or a hang this near the limit is put down to memory. BLAS asks for 32 MB at once."""
    return min(memory_limit_bytes // 4, 48 << 20)
