"""How many children may run at once, and whose turn it is."""

import os
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from queue import SimpleQueue

GRACE_SECONDS = 0.1


def usable_cores(
    membership: Path = Path("/proc/self/cgroup"), cgroups: Path = Path("/sys/fs/cgroup")
) -> int:
    """The CPUs that this process may use, or its cgroup's quota in whole CPUs if that is less."""
    return max(1, min([len(os.sched_getaffinity(0)), *_quotas(membership, cgroups)]))


def _quotas(membership: Path, cgroups: Path) -> Iterator[int]:
    for line in membership.read_text().splitlines() if membership.exists() else ():
        _, controllers, group = line.split(":", 2)
        if not controllers:
            mount, names = cgroups, ["cpu.max"]
        elif "cpu" in controllers.split(","):
            mount, names = cgroups / "cpu", ["cpu.cfs_quota_us", "cpu.cfs_period_us"]
        else:
            continue
        own = Path(group.lstrip("/"))
        for folder in (own, *own.parents):
            with suppress(OSError):
                quota, period = " ".join((mount / folder / n).read_text() for n in names).split()
                if quota.isdigit():
                    yield int(quota) // int(period)


@dataclass(eq=False)
class Claim:
    entitled: Callable[[], bool]  # if not, it only borrows a core that nobody else wants
    cpu: int = -1
    since: float = 0.0
    granted: SimpleQueue[None] = field(default_factory=SimpleQueue)


class CorePool:
    """Hands out cores first come, first served, to the entitled before the borrowers."""

    def __init__(self, count: int) -> None:
        cpus = sorted(os.sched_getaffinity(0))
        # Start anywhere, so that several sandboxes on a large machine do not favour the same CPUs.
        self._free = [cpus[(os.getpid() + number) % len(cpus)] for number in range(count)]
        self._waiting: list[Claim] = []
        self._recalled: set[Claim] = set()
        self._lock = threading.Lock()

    @contextmanager
    def core(self, entitled: Callable[[], bool]) -> Iterator[Claim]:
        claim = Claim(entitled)
        try:
            with self._lock:
                self._waiting.append(claim)
                self._hand_out()
            claim.granted.get()
            yield claim
        finally:
            with self._lock:
                self._recalled.discard(claim)
                if claim in self._waiting:  # interrupted
                    self._waiting.remove(claim)
                else:
                    self._free.append(claim.cpu)
                    self._hand_out()

    def recalls(self, claim: Claim) -> bool:
        """Whether a borrower must now give up its core. One does for each entitled waiter."""
        if claim.entitled() or time.monotonic() - claim.since < GRACE_SECONDS:
            return False
        with self._lock:
            if sum(waiter.entitled() for waiter in self._waiting) > len(self._recalled):
                self._recalled.add(claim)
            return claim in self._recalled

    def _hand_out(self) -> None:
        if self._free and self._waiting:
            claim = next((each for each in self._waiting if each.entitled()), self._waiting[0])
            self._waiting.remove(claim)
            claim.cpu, claim.since = self._free.pop(), time.monotonic()
            claim.granted.put(None)
