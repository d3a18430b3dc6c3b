"""What these tests preload: runs a snippet, and needs nothing but the standard library."""

import ctypes
import errno
import mmap
import os
import signal
import sys
import threading
import time

libc = ctypes.CDLL(None, use_errno=True)
libc.syscall.restype = ctypes.c_long
left_open = open(os.__file__, "rb", buffering=0)  # noqa: SIM115  (as matplotlib keeps its fonts)
left_open.read(5)


def syscall(*arguments):
    result = libc.syscall(*[ctypes.c_long(a) if isinstance(a, int) else a for a in arguments])
    if result < 0:
        raise OSError(ctypes.get_errno(), "failed")
    return result


def error_of(statement, names):
    try:
        exec(statement, names)
    except OSError as error:
        return errno.errorcode[error.errno]
    return "allowed"


def run(inputs):
    """The first input is the code. Returns the repr of its `result`."""
    names = {module.__name__: module for module in (ctypes, mmap, os, signal, sys, threading, time)}
    names.update(inputs=inputs[1:], libc=libc, left_open=left_open, result=None)
    names.update(syscall=syscall, error_of=error_of)
    exec(compile(bytes(inputs[0]), "snippet.py", "exec"), names)
    return repr(names["result"]).encode()
