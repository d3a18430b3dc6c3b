"""What grading needs from whatever runs the code."""

from collections.abc import Iterable, Iterator
from typing import Protocol

from heldout_sandbox.job import Job, Outcome


class Runner(Protocol):
    def run(self, job: Job) -> Outcome:
        """Block until the job has ended. Raises SandboxError when the fault is not the code's."""

    def run_each(self, jobs: Iterable[Job]) -> Iterator[Outcome]:
        """Yield outcomes in order, using idle cores. Closing the iterator abandons the rest."""
