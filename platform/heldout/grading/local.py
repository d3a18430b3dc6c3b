"""Runs a learner's own file in this process: unconfined, unlimited and open to a debugger."""

import io
import os
import sys
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, redirect_stderr, redirect_stdout

from heldout.grading.inside.call import serve
from heldout.grading.inside.swapping import swapped
from heldout_sandbox.job import Ending, Job, Outcome


class LocalRunner:
    """For `practise` on the learner's computer; never for other people's code.

    Validation calls use the real stdin and stdout, so a report's `stdout` stays empty. The calls
    behind the training score and the plots are silent, and pass over `breakpoint()`.
    """

    def __init__(self, path: str | os.PathLike[str]) -> None:
        """`path` is the file that the code was read from, for tracebacks and breakpoints."""
        self._filename = os.path.abspath(path)

    def run(self, job: Job) -> Outcome:
        inputs = [memoryview(bytearray(content)) for content in job.inputs]
        with ExitStack() as silence:
            if job.max_output_bytes == 0:
                nowhere = silence.enter_context(open(os.devnull, "w", encoding="utf-8"))
                silence.enter_context(redirect_stdout(nowhere))
                silence.enter_context(redirect_stderr(nowhere))
                silence.enter_context(swapped(sys, "stdin", io.StringIO()))
                silence.enter_context(swapped(sys, "breakpointhook", lambda *_, **__: None))
            return Outcome(Ending.RETURNED, serve(inputs, self._filename, lambda: False))

    def run_each(self, jobs: Iterable[Job]) -> Iterator[Outcome]:
        return (self.run(job) for job in jobs)
