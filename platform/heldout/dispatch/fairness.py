"""Whose job is next: users take turns, one job each at a time, and rejudges go last."""

from collections import OrderedDict, deque
from dataclasses import dataclass

from heldout.records.tables import AWAITED_KINDS, JobKind


@dataclass(frozen=True)
class Ticket:
    job_id: int
    user_id: int
    kind: str

    @property
    def awaited(self) -> bool:
        return self.kind in AWAITED_KINDS


class FairLine:
    """Not thread-safe."""

    def __init__(self, background_slots: int) -> None:
        self._background_slots = background_slots
        self._turns: OrderedDict[int, deque[Ticket]] = OrderedDict()  # by user, next first
        self._finals: deque[Ticket] = deque()
        self._rejudges: deque[Ticket] = deque()
        self._running: dict[int, Ticket] = {}
        self._known: set[int] = set()

    def __len__(self) -> int:
        return len(self._known)

    @property
    def idle(self) -> bool:
        return not self._running

    def add(self, ticket: Ticket) -> None:
        if ticket.job_id in self._known:
            return
        self._known.add(ticket.job_id)
        if ticket.awaited:
            self._turns.setdefault(ticket.user_id, deque()).append(ticket)
        else:
            (self._finals if ticket.kind == JobKind.FINAL else self._rejudges).append(ticket)

    def take(self) -> Ticket | None:
        ticket = self._next_awaited() or self._next_background()
        if ticket is not None:
            self._running[ticket.job_id] = ticket
        return ticket

    def _next_awaited(self) -> Ticket | None:
        busy = {ticket.user_id for ticket in self._running.values() if ticket.awaited}
        user_id = next((user for user in self._turns if user not in busy), None)
        if user_id is None:
            return None
        ticket = self._turns[user_id].popleft()
        if not self._turns[user_id]:
            del self._turns[user_id]
        return ticket

    def _next_background(self) -> Ticket | None:
        running = sum(not ticket.awaited for ticket in self._running.values())
        waiting = self._finals or self._rejudges
        if waiting and running < self._background_slots:
            return waiting.popleft()
        return None

    def finish(self, ticket: Ticket) -> None:
        del self._running[ticket.job_id]
        self._known.discard(ticket.job_id)
        if ticket.awaited and ticket.user_id in self._turns:
            self._turns.move_to_end(ticket.user_id)

    def position(self, ticket: Ticket) -> int:
        if ticket.job_id in self._running:
            return 0
        own = self._turns.get(ticket.user_id, deque())
        if ticket not in own:
            return 1
        # Users ahead in the rotation get one more turn before this job than those behind.
        turns, ahead = own.index(ticket) + 1, 0
        for user_id, waiting in self._turns.items():
            ahead += min(len(waiting), turns)
            turns -= user_id == ticket.user_id
            if not turns:
                break
        return ahead
