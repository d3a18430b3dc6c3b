"""Slow work gets a few threads of its own, so that a rush of it leaves the pages theirs."""

from collections.abc import Callable
from functools import partial
from typing import ParamSpec, TypeVar

from anyio import CapacityLimiter, to_thread
from anyio.lowlevel import RunVar

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")


class Lane:
    def __init__(self, name: str, threads: int) -> None:
        self._threads = threads
        self._limiter: RunVar[CapacityLimiter] = RunVar(name)  # one for each event loop

    async def run(
        self, work: Callable[Arguments, Result], *args: Arguments.args, **kwargs: Arguments.kwargs
    ) -> Result:
        limiter = self._limiter.get(None)
        if limiter is None:
            self._limiter.set(limiter := CapacityLimiter(self._threads))
        return await to_thread.run_sync(partial(work, *args, **kwargs), limiter=limiter)


INTAKE = Lane("intake", threads=2)
PASSWORDS = Lane("passwords", threads=2)
RESULTS = Lane("results", threads=2)
