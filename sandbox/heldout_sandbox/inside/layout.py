"""Makes the template cheap to fork. Fork and exit pay for every mapping and every small page,
and a child pays for every page that it writes to."""

import ctypes
import itertools
import mmap
import sys
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from heldout_sandbox.confinement.kernel import libc

_HUGE_PAGE = 2 << 20
_MADV_COLLAPSE = 25  # Linux 6.1; an older kernel refuses, and forks more slowly
_ARENA, _POOL, _LARGEST_BLOCK = 1 << 20, 1 << 14, 512  # of Python's allocator
_ARENAS = 72  # about what the scientific libraries fill
_word = ctypes.c_size_t
_anchors: list[bytes] = []


class Mapping(NamedTuple):
    start: int
    end: int
    rights: str
    name: str


def mappings() -> list[Mapping]:
    found = []
    for line in Path("/proc/self/maps").read_text(errors="replace").splitlines():
        span, rights, _, _, _, *name = line.split(maxsplit=5)
        start, end = (int(address, 16) for address in span.split("-"))
        found.append(Mapping(start, end, rights, "".join(name)))
    return found


def reserve_arenas() -> None:
    """Before the imports, or Python's arenas would lie between the libraries, each too small for
    a huge page. One block left in an arena keeps it mapped."""
    blocks = [b""] * (_ARENAS * _ARENA // _LARGEST_BLOCK)
    length = _LARGEST_BLOCK - sys.getsizeof(b"")
    for number in range(len(blocks)):
        blocks[number] = bytes(length)
    _anchors.extend(blocks[:: (_ARENA - 4 * _POOL) // _LARGEST_BLOCK])


def plug_holes() -> None:
    """Use up the free blocks that are scattered among live objects, so that a child's new objects
    lie together on a few pages."""
    prototype = ctypes.PYFUNCTYPE(_word, _word)
    for size in (4088, 1016, 504, 248, 120, 56, 24):  # malloc adds eight bytes
        _allocate_until_in_order(prototype(("malloc", libc)), size)
    for size in range(16, _LARGEST_BLOCK + 1, 16):
        _allocate_until_in_order(prototype(("PyObject_Malloc", ctypes.pythonapi)), size)


def _allocate_until_in_order(allocate: Callable[[int], int], size: int) -> None:
    last = in_order = 0
    for _ in range(8 * _ARENA // size):  # another allocator may never oblige
        address = allocate(size)
        in_order = in_order + size if 0 < address - last <= size + 8 else 0
        if in_order > _POOL * 0.9:
            return
        last = address


def merge_library_segments() -> None:
    """Give a library's neighbouring segments the same rights, and the kernel joins five mappings
    into two. Those rights guard against code injection, and a child runs any code anyway."""
    for name, group in itertools.groupby(mappings(), lambda mapping: mapping.name):
        segments = list(group)
        if ".so" not in name:
            continue
        for segment, following in itertools.pairwise(segments):
            if segment.rights == "r--p":
                extra = mmap.PROT_WRITE if following.rights == "rw-p" else mmap.PROT_EXEC
                size = segment.end - segment.start
                libc.mprotect(_word(segment.start), _word(size), mmap.PROT_READ | extra)


def use_huge_pages() -> None:
    """A child that writes to one still copies only the 4 KB that it touches."""
    for mapping in mappings():
        if mapping.rights == "rw-p" and mapping.name in ("", "[heap]"):
            first = mapping.start + -mapping.start % _HUGE_PAGE
            for start in range(first, mapping.end - _HUGE_PAGE + 1, _HUGE_PAGE):
                libc.madvise(_word(start), _word(_HUGE_PAGE), _MADV_COLLAPSE)
