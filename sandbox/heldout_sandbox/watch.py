"""One job in one child, seen from outside: sends it, keeps its limits and decides its ending."""

import marshal
import os
import re
import select
import signal
import socket
import time
from collections.abc import Callable
from contextlib import suppress

from heldout_sandbox import inputs, wire
from heldout_sandbox.confinement.kernel import pidfd_send_signal
from heldout_sandbox.job import Ending, Frame, Job, Outcome, SandboxError

MOST_THREADS = 256
_TICK_SECONDS = 0.02
_START_SECONDS = 10
_STACK_SECONDS = 0.2
_DEATH_SECONDS = 0.1
_CHUNK = 1 << 18
# Code that writes without end, or a byte at a time, is then read from only once a tick.
_PROMPT_READS = 1024
_USAGE = re.compile(rb"^(VmSize|VmPTE|Threads):\s+(\d+)", re.MULTILINE)


class NotStartedError(SandboxError):
    """The child was gone before any untrusted code ran."""


class Watch:
    def __init__(
        self, child: wire.SpareDescriptors, job: Job, cpu: int, on_tick: Callable[[], None]
    ) -> None:
        """`on_tick` may raise, to end the job early."""
        self._child = child
        self._job = job
        self._cpu = cpu
        self._on_tick = on_tick
        self._reply = wire.ReplyParser(job.max_result_bytes)
        self._output = bytearray()
        self._exit_status: int | None = None
        self._deadline = 0.0
        self._budget = job.memory_limit_mb << 20
        self._ceiling = 0  # known once the child has started the job

    def outcome(self) -> Outcome:
        try:
            self._send()
            ending = self._follow()
            wanted = ending is Ending.TIME_LIMIT and self._job.want_stack
            stack = self._stack() if wanted else ()
        finally:
            self._signal(signal.SIGKILL)
        if ending is not Ending.RETURNED:
            _readable(self._child.exit_status, _DEATH_SECONDS)
        self._read_output()
        if not self._ceiling:
            raise NotStartedError(
                self._output.decode(errors="replace") or "A spare child was lost."
            )
        cap = self._job.max_output_bytes
        return Outcome(
            ending,
            result=self._reply.result,
            output=bytes(self._output[:cap]),
            output_cut=len(self._output) > cap,
            exit_status=self._exit_status if ending is Ending.DIED else None,
            stack=stack,
        )

    def _send(self) -> None:
        job = self._job
        channel = socket.socket(socket.AF_UNIX, socket.SOCK_STREAM, 0, self._child.channel)
        try:
            with inputs.packed(job.inputs, wire.MOST_INPUT_FILES) as (files, places):
                order = wire.Order(
                    job.entry, places, job.time_limit_seconds, self._budget, job.max_output_bytes
                )
                with suppress(ConnectionError):  # its exit status will follow
                    socket.send_fds(channel, [marshal.dumps(tuple(order))], files)
        finally:
            channel.detach()

    def _follow(self) -> Ending:
        child = self._child
        readers = {child.channel: self._read_reply, child.output: self._read_output}
        events = select.poll()
        for descriptor in (*readers, child.exit_status):
            events.register(descriptor, select.POLLIN)
        # Enough to take a large result promptly, in the pieces that a socket holds.
        prompt_reads = dict.fromkeys(readers, _PROMPT_READS + (self._job.max_result_bytes >> 14))
        now = time.monotonic()
        self._deadline, tick = now + _START_SECONDS, now + _TICK_SECONDS
        while True:
            for descriptor, _ in events.poll(max(0, min(tick, self._deadline) - now) * 1000):
                if descriptor == child.exit_status:
                    return self._after_death()
                prompt_reads[descriptor] -= 1
                if not readers[descriptor]():
                    del readers[descriptor]
                    events.unregister(descriptor)
                elif prompt_reads[descriptor] <= 0:
                    events.modify(descriptor, 0)
                if self._reply.ending:
                    return self._reply.ending
            now = time.monotonic()
            if now >= self._deadline:
                return Ending.MEMORY_LIMIT if self._stuck_for_memory() else Ending.TIME_LIMIT
            if now >= tick:
                tick = now + _TICK_SECONDS
                self._on_tick()
                if self._overreaches():
                    return Ending.MEMORY_LIMIT
                for descriptor in readers:
                    events.modify(descriptor, select.POLLIN)

    def _read_reply(self) -> bool:
        data = _read(self._child.channel)
        reply = data
        if data and not self._ceiling:  # sent before the entry is called, and not to be taken back
            (self._ceiling,) = wire.STARTED.unpack_from(data)
            self._deadline = time.monotonic() + self._job.time_limit_seconds
            reply = data[wire.STARTED.size :]
        self._reply.feed(reply)
        return bool(data)

    def _read_output(self) -> bool:
        try:
            data = _read(self._child.output)
        except BlockingIOError:
            return True
        cap = self._job.max_output_bytes if self._ceiling else max(self._job.max_output_bytes, 2000)
        self._output += data[: max(0, cap + 1 - len(self._output))]
        return bool(data)

    def _after_death(self) -> Ending:
        while not self._reply.ending and _readable(self._child.channel, 0) and self._read_reply():
            pass
        if report := _read(self._child.exit_status):
            (self._exit_status,) = wire.EXIT_STATUS.unpack(report)
        elif self._ceiling and not self._reply.ending:
            raise SandboxError("The template process died during the job.")
        return self._reply.ending or Ending.DIED

    def _usage(self) -> dict[bytes, int]:
        """Sizes in KB. A process whose first thread has ended shows none."""
        try:
            status = os.pread(self._child.status, 1 << 14, 0)
        except ProcessLookupError:
            return {}
        return {name: int(value) for name, value in _USAGE.findall(status)}

    def _overreaches(self) -> bool:
        """Threads and page tables take kernel memory, which RLIMIT_AS does not count."""
        usage = self._usage()
        threads = usage.get(b"Threads", 1)
        if threads > MOST_THREADS or usage.get(b"VmPTE", 0) << 10 > (16 << 20) + self._budget // 32:
            return True
        if threads > 1 and b"VmSize" not in usage:  # on its way out, or hiding its size
            self._signal(signal.SIGKILL)
        elif threads > 1:  # keep them to this job's core, so that they slow nobody else
            self._pin_threads()
        return False

    def _pin_threads(self) -> None:
        with suppress(OSError):  # the process, or a thread, may have ended since
            for thread in os.listdir(self._child.threads):
                with suppress(OSError):
                    os.sched_setaffinity(int(thread), [self._cpu])

    def _stuck_for_memory(self) -> bool:
        size = self._usage().get(b"VmSize", 0) << 10
        return 0 < self._ceiling < size + wire.memory_margin(self._budget)

    def _stack(self) -> tuple[Frame, ...]:
        self._signal(wire.STACK_SIGNAL)  # the child writes its stack and dies
        dump = b""
        deadline = time.monotonic() + _STACK_SECONDS
        while len(dump) < _CHUNK and (left := deadline - time.monotonic()) > 0:
            if not (_readable(self._child.channel, left) and (data := _read(self._child.channel))):
                break
            dump += data
        return wire.parse_stack(dump)

    def _signal(self, number: int) -> None:
        with suppress(ProcessLookupError):
            pidfd_send_signal(self._child.process, number)


def _readable(descriptor: int, seconds: float) -> bool:
    events = select.poll()
    events.register(descriptor, select.POLLIN)
    return bool(events.poll(seconds * 1000))


def _read(descriptor: int) -> bytes:
    try:
        return os.read(descriptor, _CHUNK)
    except ConnectionResetError:
        return b""
