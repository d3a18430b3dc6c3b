"""Standard streams that write through at once, and cost little once the cap is reached."""

import io
import os
import sys
from typing import Any


class _CappedOutput(io.RawIOBase):
    room = 0  # shared by stdout and stderr
    mode = "wb"

    def __init__(self, descriptor: int, name: str) -> None:
        self._descriptor = descriptor
        self.name = name

    def writable(self) -> bool:
        return True

    def fileno(self) -> int:
        return self._descriptor

    def write(self, data: Any) -> int:
        view = memoryview(data)
        if _CappedOutput.room > 0:
            kept = view.tobytes()[: _CappedOutput.room]
            _CappedOutput.room -= len(kept)
            write_all(self._descriptor, kept)
        return view.nbytes


def write_all(descriptor: int, data: bytes | memoryview) -> None:
    rest = memoryview(data)
    while rest:
        rest = rest[os.write(descriptor, rest) :]


def install() -> None:
    """Before any library is imported, because some keep the stream that they find."""
    for descriptor, name in ((1, "stdout"), (2, "stderr")):
        raw: Any = _CappedOutput(descriptor, f"<{name}>")
        stream = io.TextIOWrapper(raw, "utf-8", "backslashreplace", write_through=True)
        setattr(sys, name, stream)
        setattr(sys, f"__{name}__", stream)


def allow(max_output_bytes: int) -> None:
    _CappedOutput.room = max_output_bytes + 1  # one more, so that the supervisor sees the cut
