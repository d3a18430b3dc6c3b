"""The supervisor's handle on one template process."""

import json
import os
import shutil
import socket
import subprocess
import sys
import tempfile
import weakref
from collections.abc import Sequence

from heldout_sandbox import wire
from heldout_sandbox.job import ConfinementMissingError, SandboxError

_PATIENCE_SECONDS = 120  # a first import from a slow disk can take most of a minute

_ENVIRONMENT = {
    # One thread a run. After threaded OpenMP, a forked child hangs.
    "OMP_NUM_THREADS": "1",
    "OPENBLAS_NUM_THREADS": "1",
    "MKL_NUM_THREADS": "1",
    "NUMEXPR_NUM_THREADS": "1",
    "JOBLIB_MULTIPROCESSING": "0",  # `n_jobs` then runs serially
    "MALLOC_ARENA_MAX": "1",  # or each thread takes 64 MB of the budget
    # The same code gives the same result on every machine.
    "PYTHONHASHSEED": "0",
    "PYTHONTZPATH": "",
    "TZ": "UTC0",
    "LC_ALL": "C.UTF-8",
    "PYTHONUTF8": "1",
    "MPLBACKEND": "agg",
    "MPL_IGNORE_SYSTEM_FONTS": "1",
    "HOME": "/nonexistent",
}


class TemplateGoneError(SandboxError):
    """No job was lost: the next template can take it."""


class Template:
    def __init__(
        self,
        preload: Sequence[str],
        hidden: Sequence[str],
        abi: int | None,
        children: tuple[int, int],
    ) -> None:
        """`children` is the fewest and the most that it keeps, running or spare."""
        self._control, theirs = socket.socketpair(type=socket.SOCK_SEQPACKET)
        weakref.finalize(self, self._control.close)  # not sooner: a thread may be reading it
        self._control.settimeout(_PATIENCE_SECONDS)
        settings = {"preload": preload, "hidden": hidden, "abi": abi, "children": children}
        self._control.send(json.dumps(settings).encode())
        # matplotlib needs a writable folder while it is imported.
        self._scratch = tempfile.mkdtemp(prefix="heldout-template-")
        environment = {
            **_ENVIRONMENT,
            "MPLCONFIGDIR": self._scratch,
            "PYTHONPATH": os.pathsep.join(filter(os.path.isabs, sys.path)),
        }
        if "LD_LIBRARY_PATH" in os.environ:  # some builds of Python do not start without it
            environment["LD_LIBRARY_PATH"] = os.environ["LD_LIBRARY_PATH"]
        with theirs:
            self.process = subprocess.Popen(
                [sys.executable, "-P", "-m", "heldout_sandbox.inside.template"],
                stdin=theirs.fileno(),
                stdout=subprocess.DEVNULL,
                cwd="/",
                env=environment,
                start_new_session=True,  # out of reach of the terminal's Ctrl-C
            )

    def take_spare(self) -> wire.SpareDescriptors:
        """Spares queue in the control socket, so any thread can take the next."""
        count = len(wire.SpareDescriptors._fields)
        try:
            message, rights, _, _ = self._control.recvmsg(
                4096, socket.CMSG_SPACE(4 * count), socket.MSG_CMSG_CLOEXEC
            )
        except (TimeoutError, ConnectionError) as error:
            self.process.kill()
            raise TemplateGoneError("The template process stopped answering.") from error
        descriptors = [number for _, _, data in rights for number in memoryview(data).cast("i")]
        kind, text = message[:1], message[1:].decode(errors="replace")
        if kind == wire.SPARE and len(descriptors) == count:
            return wire.SpareDescriptors(*descriptors)
        for descriptor in descriptors:
            os.close(descriptor)
        if kind == wire.SPARE:
            raise SandboxError("This process has too many files open.")
        if kind == wire.CONFINEMENT_MISSING:
            raise ConfinementMissingError(text)
        if kind == wire.FAILED:
            raise SandboxError(f"The template process failed. {text}")
        raise TemplateGoneError("The template process ended.")

    def stop(self) -> None:
        self.process.kill()
        self.process.wait()
        shutil.rmtree(self._scratch, ignore_errors=True)
