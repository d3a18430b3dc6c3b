"""The template: loads the libraries once, then keeps spare children forked and reaps the used."""

import gc
import importlib
import json
import os
import resource
import select
import shutil
import signal
import socket
import sys
import threading
import time
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import NoReturn

from heldout_sandbox import selftest, wire
from heldout_sandbox.confinement import kernel
from heldout_sandbox.confinement.policy import Policy
from heldout_sandbox.inside import layout, streams, warmth
from heldout_sandbox.inside.child import CHANNEL, Nursery
from heldout_sandbox.job import ConfinementMissingError, SandboxError

_RETRY_MILLISECONDS = 50
_LULL_MILLISECONDS = 20  # with no child ending


def main() -> NoReturn:
    # The control socket arrives as stdin, and the settings are the first message on it.
    os.dup2(0, CHANNEL)
    control = socket.socket(fileno=CHANNEL)
    with open(os.devnull) as null:
        os.dup2(null.fileno(), 0)
    sys.stdin = sys.__stdin__ = open(0, closefd=False)  # type: ignore[misc]  # noqa: SIM115
    try:
        settings = json.loads(control.recv(1 << 20))
        nursery = _prepare(control, settings["preload"], settings["hidden"], settings["abi"])
        modules = [sys.modules[name] for name in settings["preload"]]
        pages = warmth.rehearse(each.rehearse for each in modules if hasattr(each, "rehearse"))
        _keep_children(nursery, pages, *settings["children"])
    except ConfinementMissingError as error:
        control.send(wire.CONFINEMENT_MISSING + str(error).encode())
    except Exception as error:
        control.send(wire.FAILED + f"{type(error).__name__}: {error}".encode()[:2000])
    finally:
        os._exit(0)  # the children follow, by their parent-death signal


def _prepare(
    control: socket.socket, preload: Sequence[str], hidden: Sequence[str], abi: int | None
) -> Nursery:
    try:
        signal.pthread_sigmask(signal.SIG_SETMASK, ())
        signal.signal(signal.SIGCHLD, signal.SIG_DFL)
        # A service manager signals every process, but the server may want to finish its jobs.
        signal.signal(signal.SIGTERM, signal.SIG_IGN)
        _, most_descriptors = resource.getrlimit(resource.RLIMIT_NOFILE)
        resource.setrlimit(resource.RLIMIT_NOFILE, (most_descriptors, most_descriptors))
        kernel.drop_privileges()
        selftest.require_kernel_calls()
        policy = Policy(abi)
        streams.install()
        gc.disable()  # nearly everything that an import makes is kept
        layout.reserve_arenas()
        for module in preload:
            importlib.import_module(module)
    finally:
        shutil.rmtree(os.environ["MPLCONFIGDIR"], ignore_errors=True)
    _require_nothing_shared()
    kept = _open_files()
    policy.confine_template([*map(Path, hidden), *_package_folders(preload)])
    layout.plug_holes()
    nursery = Nursery(control, policy, kept)
    gc.freeze()  # a collection in a child would copy every page that it visits
    gc.enable()
    layout.merge_library_segments()
    layout.use_huge_pages()
    return nursery


def _package_folders(modules: Sequence[str]) -> list[Path]:
    packages = {sys.modules[module.partition(".")[0]] for module in modules}
    return [Path(folder) for package in packages for folder in getattr(package, "__path__", ())]


def _open_files() -> dict[int, tuple[str, int]]:
    """The path and offset of each file that libraries left open, such as fonts."""
    found = {}
    for descriptor in map(int, os.listdir("/proc/self/fd")):
        with suppress(OSError):  # the listing's own, or not a file
            if descriptor > CHANNEL:
                path = os.readlink(f"/proc/self/fd/{descriptor}")
                found[descriptor] = path, os.lseek(descriptor, 0, os.SEEK_CUR)
    return found


def _require_nothing_shared() -> None:
    for thread in threading.enumerate():
        if thread is not threading.main_thread():
            thread.join(1)
    deadline = time.monotonic() + 1
    while len(os.listdir("/proc/self/task")) > 1:
        if time.monotonic() > deadline:
            raise SandboxError("A preloaded module left a thread running, so forking is unsafe.")
        time.sleep(0.005)
    for mapping in layout.mappings():
        if mapping.rights in ("rw-s", "rwxs"):
            raise SandboxError(f"A preloaded module left memory that runs share: {mapping.name}")


def _keep_children(nursery: Nursery, pages: list[warmth.Stretch], fewest: int, most: int) -> None:
    """Until the server closes the control socket, by choice or by dying.

    The `fewest` are replaced at once. The rest wait for a lull, and use it to warm up.
    """
    children: dict[int, tuple[int, int]] = {}  # by pidfd: the pid, and where its status goes
    events = select.poll()
    events.register(CHANNEL, select.POLLIN)
    lull = False
    while True:
        wait = _LULL_MILLISECONDS if len(children) < most else None
        if len(children) < (most if lull else fewest):
            try:
                pid, report = _fork(nursery, pages if lull else [])
            except OSError:  # the machine is short of processes or memory, perhaps not for long
                wait = _RETRY_MILLISECONDS
            else:
                process = kernel.pidfd_open(pid)
                children[process] = pid, report
                events.register(process, select.POLLIN)
                wait = 0
        ended = events.poll(wait)
        lull = not ended and (lull or wait != 0)
        for descriptor, _ in ended:
            if descriptor == CHANNEL:
                return
            events.unregister(descriptor)
            os.close(descriptor)
            _reap(*children.pop(descriptor))


def _fork(nursery: Nursery, pages: list[warmth.Stretch]) -> tuple[int, int]:
    exit_status, report = os.pipe()
    try:
        pid = kernel.fork()
        if pid == 0:
            nursery.live(exit_status, pages)
    except OSError:
        os.close(report)
        raise
    finally:
        os.close(exit_status)
    return pid, report


def _reap(pid: int, report: int) -> None:
    status = os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])
    with suppress(BrokenPipeError):  # the supervisor has its result and has moved on
        os.write(report, wire.EXIT_STATUS.pack(status))
    os.close(report)


if __name__ == "__main__":
    main()
