"""Inputs travel in sealed memory files, which a child maps copy-on-write. Importable anywhere."""

import mmap
import os
import sys
import weakref
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager

_ALIGNMENT = 64  # suits every dtype and vector unit
_WORTH_A_FILE = 1 << 20


class _SharedFile(mmap.mmap):
    descriptor: int


def shareable(data: bytes | memoryview) -> memoryview:
    """A read-only copy that any number of jobs can take as an input without copying it again.

    Make it once for large rows and keep it. An array made over it by `numpy.frombuffer` does as
    well. Pass it whole: a slice is copied like other bytes.
    """
    view = memoryview(data)
    if sys.platform != "linux" or view.nbytes < _WORTH_A_FILE:
        return memoryview(bytes(data))
    descriptor = _sealed_file([(0, view)], view.nbytes)
    shared = _SharedFile(descriptor, 0, flags=mmap.MAP_PRIVATE, prot=mmap.PROT_READ)
    shared.descriptor = descriptor
    weakref.finalize(shared, os.close, descriptor)
    return memoryview(shared)


@contextmanager
def packed(
    inputs: Sequence[bytes | memoryview], most_files: int
) -> Iterator[tuple[list[int], list[tuple[int, int, int]]]]:
    """The files to send, and each input's file number, start and end."""
    shared: list[int] = []
    places: list[tuple[int, int, int]] = []
    copied: list[tuple[int, memoryview]] = []
    size = 0
    for view in (memoryview(each) for each in inputs):
        owner = _owner(view)
        if (
            isinstance(owner, _SharedFile)
            and view.c_contiguous
            and view.nbytes == len(owner)  # or the child could read the rest
            and len(shared) + 1 < most_files
        ):
            shared.append(owner.descriptor)
            places.append((len(shared), 0, view.nbytes))
        else:
            copied.append((size, view))
            places.append((0, size, size + view.nbytes))
            size += view.nbytes + -view.nbytes % _ALIGNMENT
    descriptor = _sealed_file(copied, size or 1)  # an empty file cannot be mapped
    try:
        yield [descriptor, *shared], places
    finally:
        os.close(descriptor)


def _owner(buffer: object) -> object:
    """What holds the bytes behind any number of memoryviews and numpy views."""
    inner = buffer.obj if isinstance(buffer, memoryview) else getattr(buffer, "base", None)
    return buffer if inner is None else _owner(inner)


def _sealed_file(parts: Iterable[tuple[int, memoryview]], size: int) -> int:
    from heldout_sandbox.confinement import kernel  # Linux only

    descriptor = kernel.memfd_create()
    try:
        os.ftruncate(descriptor, size)
        for start, view in parts:
            flat = view.cast("B") if view.c_contiguous and view.nbytes else view.tobytes()
            done = 0
            while done < len(flat):
                done += os.pwrite(descriptor, flat[done:], start + done)
        kernel.seal(descriptor)
    except BaseException:
        os.close(descriptor)
        raise
    return descriptor
