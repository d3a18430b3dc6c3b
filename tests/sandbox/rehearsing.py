"""A preloaded module whose rehearsal writes to the first half of its pages."""

import mmap
import resource

PAGES = 400
_memory = mmap.mmap(-1, PAGES * mmap.PAGESIZE, flags=mmap.MAP_PRIVATE)
_memory.write(b"\1" * len(_memory))


def _faults_to_write(pages):
    before = resource.getrusage(resource.RUSAGE_SELF).ru_minflt
    for page in pages:
        _memory[page * mmap.PAGESIZE] += 1
    return resource.getrusage(resource.RUSAGE_SELF).ru_minflt - before


def rehearse():
    return _faults_to_write(range(PAGES // 2))


def run(_):
    untouched = set(_memory[:]) == {1}
    return repr((untouched, rehearse(), _faults_to_write(range(PAGES // 2, PAGES)))).encode()
