"""Runs jobs in confined processes.

Theory of operation. There are three kinds of process:

    supervisor   the caller's own process. Trusted; it alone decides how a job ended.
    template     started by exec with a clean environment. It imports the libraries, then only
                 forks and reaps. No job, input or result ever passes through it.
    child        forked ahead of need. It confines itself, serves one job and is killed.

They are joined by:

    control      a socket from supervisor to template. A new child sends its descriptors over it
                 and closes it, so the socket's queue is the pool of spares. When the supervisor
                 dies it closes, the template exits, and the kernel kills the children.
    channel      a socket to one child. In: the job, and sealed memory files with its inputs.
                 Out: a header when the entry is about to be called, then the result.
    output       a pipe from one child's stdout and stderr.
    exit status  a pipe that the template writes when it has reaped that child.

A failure is the sandbox's (SandboxError) only if that header never came, or if the exit status
pipe closed empty because the template died. Confined code can bring about neither.
"""

import itertools
import os
import threading
from collections import deque
from collections.abc import Callable, Generator, Iterable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Self

from heldout_sandbox import selftest
from heldout_sandbox.cores import CorePool, usable_cores
from heldout_sandbox.job import ConfinementMissingError, Job, Outcome, SandboxError
from heldout_sandbox.launch import Template, TemplateGoneError
from heldout_sandbox.watch import NotStartedError, Watch

# Beyond one child a core. With the most, a short burst of jobs waits for no fork.
_FEWEST_SPARES, _MOST_SPARES = 1, 8
_RESTART_SECONDS = 1.0


class _Batch:
    """One caller's jobs. The first that is unfinished is entitled to a core; the rest borrow."""

    def __init__(self) -> None:
        self.abandoned = False
        self.finished: set[int] = set()

    def is_first_unfinished(self, number: int) -> bool:
        return all(earlier in self.finished for earlier in reversed(range(number)))

    def check_wanted(self) -> None:
        if self.abandoned:
            raise SandboxError("The job was abandoned.")


class _RecalledError(Exception):
    """A borrowed core is wanted back. The job starts afresh when it has another."""


class Sandbox:
    def __init__(
        self,
        preload: Sequence[str],
        cores: int | None = None,
        hidden: Sequence[Path] = (),
        landlock_abi: int | None = None,
    ) -> None:
        """Start the template and return at once.

        `preload` names the caller's own modules, which hold the entries and import the libraries.
        One may define `rehearse()`, a typical job: spares then copy its pages in advance.
        Their packages, the home folder and `hidden` cannot be read, wherever they lie.
        `landlock_abi` uses no more of Landlock than an older kernel would offer.
        """
        available = usable_cores()
        self.cores = min(cores or available, available)
        self._pool = CorePool(self.cores)
        self._children = self.cores + _MOST_SPARES
        children = self.cores + _FEWEST_SPARES, self._children
        secret = [*map(os.path.abspath, hidden), os.path.expanduser("~")]
        self._launch = partial(Template, list(preload), secret, landlock_abi, children)
        self._changed = threading.Condition()
        self._ready = False
        self._closed = False
        self._failure: SandboxError | None = None
        self._template: Template | None = None
        self._start_template()
        self._keeper = threading.Thread(target=self._keep, name="sandbox-keeper", daemon=True)
        self._keeper.start()

    @property
    def healthy(self) -> bool:
        """Whether a template that passed its self-test is running."""
        return self._ready and not self._closed

    def wait_until_ready(self) -> None:
        """Wait for the self-test. Raises ConfinementMissingError, or else SandboxError."""
        self._ready_template()

    def run(self, job: Job) -> Outcome:
        """Block until the job has ended. Raises SandboxError when the fault is not the code's."""
        return self._run(job, _Batch(), 0)

    def run_each(self, jobs: Iterable[Job]) -> Generator[Outcome, None, None]:
        """Yield outcomes in order, using idle cores. Closing the iterator abandons the rest."""
        jobs = iter(jobs)
        first_two = list(itertools.islice(jobs, 2))
        if len(first_two) == 1:  # needs no thread
            yield self.run(first_two[0])
            return
        jobs, batch = itertools.chain(first_two, jobs), _Batch()
        threads = ThreadPoolExecutor(self.cores, "sandbox-batch")
        started = (threads.submit(self._run, job, batch, at) for at, job in enumerate(jobs))
        try:
            ahead: deque[Future[Outcome]] = deque(itertools.islice(started, 2 * self.cores))
            while ahead:
                yield ahead.popleft().result()
                ahead.extend(itertools.islice(started, 1))
        finally:
            batch.abandoned = True
            threads.shutdown(wait=False, cancel_futures=True)

    def close(self) -> None:
        """Kill the template and its children. Jobs under way raise SandboxError."""
        with self._changed:
            self._closed = True
            if self._template:
                self._template.process.kill()
            self._changed.notify_all()
        self._keeper.join()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _run(self, job: Job, batch: _Batch, number: int) -> Outcome:
        def on_tick() -> None:
            batch.check_wanted()
            if self._pool.recalls(claim):
                raise _RecalledError

        entitled = partial(batch.is_first_unfinished, number)
        while True:
            with suppress(_RecalledError), self._pool.core(entitled) as claim:
                batch.check_wanted()
                outcome = self._run_in_a_spare(job, claim.cpu, on_tick)
                batch.finished.add(number)
                return outcome

    def _run_in_a_spare(self, job: Job, cpu: int, on_tick: Callable[[], None]) -> Outcome:
        gone, reason = None, ""
        for _ in range(self._children + 2):  # every spare may have been killed while it waited
            template = self._ready_template(other_than=gone)
            try:
                return _run_in(template, job, cpu, on_tick)
            except TemplateGoneError as error:
                gone, reason = template, str(error)
            except NotStartedError as error:
                reason = str(error)
        raise SandboxError(f"The job could not be started. {reason}")

    def _ready_template(self, other_than: Template | None = None) -> Template:
        with self._changed:
            while True:
                if self._closed:
                    raise SandboxError("The sandbox is closed.")
                if self._failure:
                    raise type(self._failure)(*self._failure.args)
                if self._ready and self._template and self._template is not other_than:
                    return self._template
                self._changed.wait()

    def _start_template(self) -> None:
        try:
            self._template = self._launch()
        except OSError as error:
            self._failure = SandboxError(f"The template process could not be started: {error}.")

    def _keep(self) -> None:
        """Tests each template, and replaces it when it dies. A bad first start is final."""
        has_worked = False
        while True:
            if template := self._template:
                failure = _self_test(template)
                with self._changed:
                    self._ready, self._failure = not failure, failure
                    self._changed.notify_all()
                if not failure:
                    has_worked = True
                    template.process.wait()
                self._ready = False
                template.stop()
            with self._changed:
                self._template = None
                self._changed.notify_all()
                if self._failure and has_worked:
                    self._changed.wait_for(lambda: self._closed, _RESTART_SECONDS)
                if self._closed or not has_worked:
                    return
                self._start_template()


def _run_in(template: Template, job: Job, cpu: int, on_tick: Callable[[], None]) -> Outcome:
    try:
        child = template.take_spare()
        try:
            return Watch(child, job, cpu, on_tick).outcome()
        finally:
            for descriptor in child:
                os.close(descriptor)
    except OSError as error:  # this process is short of memory or descriptors
        raise SandboxError(f"The job could not be supervised: {error}.") from error


def _self_test(template: Template) -> SandboxError | None:
    try:
        cpu = min(os.sched_getaffinity(0))
        selftest.judge(_run_in(template, selftest.JOB, cpu, lambda: None))
    except NotStartedError as error:
        return ConfinementMissingError(f"A child could not confine itself. {error}")
    except SandboxError as error:
        return type(error)(*error.args)  # without the traceback, which holds the template
    return None
