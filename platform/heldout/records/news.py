"""Wakes whoever waits for a change. A topic says only that it is worth looking again."""

import asyncio
import threading
from collections import OrderedDict, defaultdict
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress

REMEMBERED_TOPICS = 10_000


def submission_topic(submission_id: int) -> str:
    return f"submission:{submission_id}"


def run_topic(run_id: int) -> str:
    return f"run:{run_id}"


def board_topic(board: int) -> str:
    return f"board:{board}"


def rejudge_topic(challenge_id: int) -> str:
    return f"rejudge:{challenge_id}"


class Subscription:
    def __init__(self) -> None:
        self._loop = asyncio.get_running_loop()
        self._changed = asyncio.Event()

    def wake(self) -> None:
        with suppress(RuntimeError):  # the loop has closed
            self._loop.call_soon_threadsafe(self._changed.set)

    async def wait(self, seconds: float | None) -> bool:
        """Whether there was news since the last wait, or within this time."""
        try:
            async with asyncio.timeout(seconds):
                await self._changed.wait()
        except TimeoutError:
            return False
        self._changed.clear()
        return True


class News:
    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._subscriptions: defaultdict[str, set[Subscription]] = defaultdict(set)
        self._recent: OrderedDict[str, None] = OrderedDict()
        self.closing = False

    @contextmanager
    def subscribe(self, topic: str, *, once: bool = False) -> Iterator[Subscription]:
        """Subscribe first and look second, or a change in between is missed.

        With `once`, the topic has news a single time, and that counts even if it has just passed.
        """
        subscription = Subscription()
        with self._lock:
            self._subscriptions[topic].add(subscription)
            if topic in self._recent and once:
                subscription.wake()
        try:
            yield subscription
        finally:
            with self._lock:
                self._subscriptions[topic].discard(subscription)
                if not self._subscriptions[topic]:
                    del self._subscriptions[topic]

    def deliver(self, topics: Iterable[str]) -> None:
        waiting: list[Subscription] = []
        with self._lock:
            for topic in topics:
                waiting += self._subscriptions.get(topic, ())
                self._recent[topic] = None
            while len(self._recent) > REMEMBERED_TOPICS:
                self._recent.popitem(last=False)
        for subscription in waiting:
            subscription.wake()

    def wake_everyone(self) -> None:
        with self._lock:
            topics = list(self._subscriptions)
        self.deliver(topics)

    def close(self) -> None:
        """Send waiting clients away with what there is, so that the server can stop."""
        self.closing = True
        self.wake_everyone()
