"""Running a few lines of Python in a sandbox, and looking at its processes."""

import ast
import contextlib
import os
import subprocess
import sys
import textwrap
import time

import psutil
import pyseccomp

from heldout_sandbox.job import Ending, Job

ENTRIES = "sandbox.entries"
REFUSED = ("EPERM", "EACCES")


def job(code, *inputs, **limits):
    limits.setdefault("max_output_bytes", 10_000)
    return Job(f"{ENTRIES}:run", (textwrap.dedent(code).encode(), *inputs), **limits)


def result_of(outcome):
    assert outcome.ending is Ending.RETURNED, outcome
    return ast.literal_eval(outcome.result.decode())


def evaluate(sandbox, code, *inputs, **limits):
    return result_of(sandbox.run(job(code, *inputs, **limits)))


def error_of(sandbox, statement):
    """The name of the errno that the statement raises, or "allowed"."""
    return evaluate(sandbox, f"result = error_of({statement!r}, globals())")


def number(name):
    return pyseccomp.resolve_syscall(pyseccomp.Arch.NATIVE, name)


def template_of(sandbox):
    return psutil.Process(sandbox._template.process.pid)


def is_gone(process):
    with contextlib.suppress(psutil.NoSuchProcess):
        return not process.is_running() or process.status() == psutil.STATUS_ZOMBIE
    return True


def eventually(condition, seconds=30):
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "it never came true"
        time.sleep(0.01)
    return value


def start_python(code, **options):
    """A server of the test's own, which can import what the test can."""
    return subprocess.Popen(
        [sys.executable, "-c", textwrap.dedent(code)],
        env={**os.environ, "PYTHONPATH": os.pathsep.join(sys.path)},
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        **options,
    )
