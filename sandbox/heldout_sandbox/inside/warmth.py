"""A child's first write to a page copies it, and that is most of what a short job costs. So one
child rehearses, and later spares copy the pages that it needed while they have nothing to do.
They run none of its code: a warm spare differs from any other only in speed."""

import array
import ctypes
import itertools
import marshal
import mmap
import os
from collections.abc import Callable, Iterable, Iterator

from heldout_sandbox.confinement.kernel import fork, libc
from heldout_sandbox.inside import layout, streams

# Linux 5.14; an older kernel refuses, and its children copy pages as they go.
_POPULATE_READ, _POPULATE_WRITE = 22, 23
_PRESENT, _FROM_FILE, _UNSHARED = 1 << 63, 1 << 61, 1 << 56  # in /proc/self/pagemap
_madvise = ctypes.CFUNCTYPE(ctypes.c_int, ctypes.c_size_t, ctypes.c_size_t, ctypes.c_int)(
    ("madvise", libc)
)

Stretch = tuple[int, int, int]  # the arguments of madvise


def rehearse(rehearsals: Iterable[Callable[[], object]]) -> list[Stretch]:
    """The pages that a child touches in these calls; none if the kernel does not tell."""
    mappings = [each for each in layout.mappings() if each.rights in ("rw-p", "r-xp")]
    answer, report = os.pipe()
    if (pid := fork()) == 0:
        try:
            for rehearsal in rehearsals:
                rehearsal()
            # All is read before any is looked at, because looking touches pages too.
            pagemap = os.open("/proc/self/pagemap", os.O_RDONLY)
            states = [_states(pagemap, each) for each in mappings]
            found = itertools.chain.from_iterable(map(_stretches, mappings, states))
            streams.write_all(report, marshal.dumps(list(found)))
        finally:
            os._exit(0)
    os.close(report)
    with open(answer, "rb") as pipe:
        content = pipe.read()
    os.waitpid(pid, 0)
    return marshal.loads(content) if content else []


def touch(stretches: Iterable[Stretch]) -> None:
    for stretch in stretches:
        _madvise(*stretch)


def _states(pagemap: int, mapping: layout.Mapping) -> bytes:
    first, end = mapping.start // mmap.PAGESIZE, mapping.end // mmap.PAGESIZE
    return os.pread(pagemap, 8 * (end - first), 8 * first)


def _stretches(mapping: layout.Mapping, states: bytes) -> Iterator[Stretch]:
    def advice(state: int) -> int | None:
        if state & (_PRESENT | _FROM_FILE | _UNSHARED) == _PRESENT | _UNSHARED:
            return _POPULATE_WRITE
        # A child inherits no page-table entries for a library's code.
        return _POPULATE_READ if state & _PRESENT and mapping.rights == "r-xp" else None

    start = mapping.start
    for kind, pages in itertools.groupby(array.array("Q", states), advice):
        size = len(list(pages)) * mmap.PAGESIZE
        if kind:
            yield start, size, kind
        start += size
