"""A child's life: confine itself, wait as a spare, serve one job."""

import _socket  # the `socket` wrappers touch a hundred more pages, and each is copied
import array
import faulthandler
import marshal
import math
import mmap
import os
import resource
import signal
import socket
import sys
import traceback
from collections.abc import Callable, Iterable
from contextlib import suppress
from typing import NoReturn

from heldout_sandbox import wire
from heldout_sandbox.confinement.kernel import Option, close_range, libc, pidfd_open, prctl
from heldout_sandbox.confinement.policy import Policy
from heldout_sandbox.inside import memory, streams, warmth

CHANNEL = 3  # the control socket in the template, and the job's channel in a child
_flush_c_streams = libc.fflush
_DESCRIPTOR_SPACE = socket.CMSG_SPACE(4 * wire.MOST_INPUT_FILES)


class Nursery:
    """What every child needs, prepared once in the template."""

    def __init__(
        self, control: socket.socket, policy: Policy, kept: dict[int, tuple[str, int]]
    ) -> None:
        self._socket = control
        self._policy = policy
        self._kept = kept
        self._first_unused = max([CHANNEL, *kept]) + 1
        self._template = os.getpid()
        with open("/proc/self/statm") as statm:
            self._size = int(statm.read().split()[0]) * mmap.PAGESIZE
        memory.on_fatal_exhaustion(_report_out_of_memory)
        # Unlike a Python handler, this one also works in the middle of a long call into C.
        faulthandler.register(wire.STACK_SIGNAL, CHANNEL, all_threads=False, chain=True)

    def live(self, exit_status: int, pages: Iterable[warmth.Stretch]) -> NoReturn:
        """Called in a new child. Whatever happens, it never returns into the template's loop."""
        status = 1
        try:
            self._become_spare(exit_status, pages)
            status = _serve(*self._await_job())
        except BaseException as error:
            os.write(2, f"{error}".encode())
        finally:
            os._exit(status)

    def _become_spare(self, exit_status: int, pages: Iterable[warmth.Stretch]) -> None:
        prctl(Option.PARENT_DEATH_SIGNAL, signal.SIGKILL)
        if os.getppid() != self._template:
            os._exit(1)
        warmth.touch(pages)
        self._hand_over(exit_status)
        self._policy.confine_child_files()
        # Landlock does not cover what is already open, and an offset is shared with the template.
        for descriptor, (path, offset) in self._kept.items():
            os.dup2(_reopened(path, offset), descriptor)
        for descriptor in range(CHANNEL + 1, self._first_unused):
            if descriptor not in self._kept:
                close_range(descriptor, descriptor)
        close_range(self._first_unused)
        self._policy.confine_child_calls()

    def _hand_over(self, exit_status: int) -> None:
        ours, theirs = _socket.socketpair()
        output, printed = os.pipe()
        os.set_blocking(output, False)  # code could empty the pipe between a poll and a read
        os.dup2(printed, 1)
        os.dup2(printed, 2)
        os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
        descriptors = wire.SpareDescriptors(
            channel=theirs.detach(),
            output=output,
            exit_status=exit_status,
            process=pidfd_open(os.getpid()),
            status=os.open("/proc/self/status", os.O_RDONLY),
            threads=os.open("/proc/self/task", os.O_RDONLY),
        )
        rights = (_socket.SOL_SOCKET, _socket.SCM_RIGHTS, array.array("i", descriptors))
        self._socket.sendmsg([wire.SPARE], [rights])
        os.dup2(ours.detach(), CHANNEL)

    def _await_job(self) -> tuple[Callable[[list[memoryview]], bytes], list[memoryview]]:
        message, ((_, _, rights),), _, _ = self._socket.recvmsg(
            wire.MOST_MESSAGE_BYTES, _DESCRIPTOR_SPACE
        )
        order = wire.Order(*marshal.loads(message))
        files = []
        for descriptor in array.array("i", rights):
            files.append(memoryview(mmap.mmap(descriptor, 0, access=mmap.ACCESS_COPY)))
            os.close(descriptor)
        module, function = order.entry.split(":")
        if not hasattr(sys.modules.get(module), function):
            raise LookupError(f"{order.entry} was not preloaded.")
        streams.allow(order.max_output_bytes)
        ceiling = memory.limit(self._size + sum(map(len, files)), order.memory_limit_bytes)
        # For when the supervisor is stopped and cannot keep the time.
        memory.lower_limit(resource.RLIMIT_CPU, math.ceil(order.time_limit_seconds) + 2)
        inputs = [files[number][start:end] for number, start, end in order.places]
        os.write(CHANNEL, wire.STARTED.pack(ceiling))
        return getattr(sys.modules[module], function), inputs


def _reopened(path: str, offset: int) -> int:
    try:
        descriptor = os.open(path, os.O_RDONLY)
    except OSError:
        return 0  # /dev/null, which keeps the number taken
    os.lseek(descriptor, offset, os.SEEK_SET)
    return descriptor


def _report_out_of_memory() -> None:
    memory.release_reserve()
    os.write(CHANNEL, wire.OUT_OF_MEMORY)


def _serve(entry: Callable[[list[memoryview]], bytes], inputs: list[memoryview]) -> int:
    try:
        result = entry(inputs)
        _flush_c_streams(None)
        streams.write_all(CHANNEL, wire.result_header(len(result)) + result)
    except SystemExit as leaving:
        return leaving.code & 0xFF if isinstance(leaving.code, int) else int(bool(leaving.code))
    except BaseException as error:
        if isinstance(error, MemoryError) or memory.nearly_exhausted():
            _report_out_of_memory()
        else:
            with suppress(Exception):
                traceback.print_exc()
        return 1
    return 0
