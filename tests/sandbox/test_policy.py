"""The compiled filter of each architecture, run by a small BPF interpreter."""

import errno
import os
import resource
import struct

import pyseccomp
import pytest

from heldout_sandbox.confinement import seccomp
from heldout_sandbox.job import ConfinementMissingError

PID = 4321
ALLOW, REFUSE = pyseccomp.ALLOW, pyseccomp.ERRNO(errno.EPERM)
GLIBC_THREAD, MUSL_THREAD = 0x3D0F00, 0x7D0F00


def interpret(program, architecture, number, arguments=()):
    data = struct.pack("=II7Q", number, architecture, 0, *arguments, *[0] * (6 - len(arguments)))
    counter = accumulator = 0
    while True:
        code, if_true, if_false, constant = struct.unpack_from("=HBBI", program, 8 * counter)
        counter += 1
        if code == 0x06:
            return constant
        if code == 0x20:
            (accumulator,) = struct.unpack_from("=I", data, constant)
        elif code == 0x54:
            accumulator &= constant
        elif code == 0x05:
            counter += constant
        else:
            equal, greater = accumulator == constant, accumulator > constant
            holds = {0x15: equal, 0x25: greater, 0x35: equal or greater}[code]
            counter += if_true if holds else if_false


class Filter:
    def __init__(self, name):
        self.architecture = getattr(pyseccomp.Arch, name.upper())
        self.program = seccomp.for_process(seccomp.compile_filter(name), PID)

    def __call__(self, call, *arguments):
        number = pyseccomp.resolve_syscall(self.architecture, call)
        assert number >= 0, f"no {call} on this architecture"
        return interpret(self.program, self.architecture, number, arguments)

    def allowed_without_arguments(self):
        return {
            pyseccomp.resolve_syscall(self.architecture, number).decode()
            for number in range(1024)
            if interpret(self.program, self.architecture, number) == ALLOW
        }


@pytest.fixture(scope="module", params=seccomp.ARCHITECTURES)
def answer(request):
    return Filter(request.param)


@pytest.mark.parametrize(
    "call",
    [
        ("newfstatat",),
        ("faccessat",),
        ("readlinkat",),
        ("ppoll",),
        ("pselect6",),
        ("dup3",),
        ("exit",),
        ("rt_sigreturn",),
        ("clone", GLIBC_THREAD),
        ("clone", MUSL_THREAD),
        ("openat", 0, 0, os.O_RDONLY | os.O_CLOEXEC),
        ("openat", 0, 0, os.O_WRONLY | os.O_CREAT | os.O_TRUNC),
        ("mmap", 0, 0, 3, 0x22),
        ("mmap", 0, 0, 1, 0x1),
        ("futex", 0, 0x189),
        ("tgkill", PID),
        ("prlimit64", 0, resource.RLIMIT_NOFILE, 0),
        ("prlimit64", 0, resource.RLIMIT_AS, 1),
    ],
    ids=str,
)
def test_what_ordinary_code_needs_is_allowed(answer, call):
    assert answer(*call) == ALLOW


@pytest.mark.parametrize(
    "call",
    [
        *[(name,) for name in ("socket", "sendmsg", "execve", "execveat", "io_uring_setup")],
        *[(name,) for name in ("ptrace", "fchmodat", "flock", "truncate", "setpriority")],
        ("clone", 17),
        ("clone", 0x4111),  # as vfork does
        ("clone", GLIBC_THREAD | 0x40000000),  # CLONE_NEWNET
        ("clone", GLIBC_THREAD & ~0x400),  # a descriptor table of its own
        ("openat", 0, 0, os.O_RDONLY | os.O_TRUNC),
        ("openat", 0, 0, 3),
        ("mmap", 0, 0, 3, 0x21),
        ("mmap", 0, 0, 3, 0x23),
        ("madvise", 0, 0, 9),  # MADV_REMOVE
        ("futex", 0, 6),  # FUTEX_LOCK_PI
        ("kill", PID + 1),
        ("kill", 0),
        ("kill", (1 << 64) - 1),
        ("kill", PID << 32 | 1),
        ("tgkill", PID + 1, PID),
        ("prlimit64", PID + 1, resource.RLIMIT_AS, 0),
        ("prlimit64", 0, resource.RLIMIT_CORE, 1 << 32),
        ("ioctl", 0, 0x5412),  # TIOCSTI
        ("fcntl", 0, 6),  # F_SETLK
    ],
    ids=str,
)
def test_everything_else_is_refused(answer, call):
    assert answer(*call) == REFUSE


def test_threads_can_fall_back_from_clone3(answer):
    assert answer("clone3") == pyseccomp.ERRNO(errno.ENOSYS)


@pytest.mark.parametrize("foreign", ["X86", "ARM", "RISCV64"])
def test_a_foreign_architecture_is_killed(answer, foreign):
    architecture = getattr(pyseccomp.Arch, foreign)
    assert interpret(answer.program, architecture, 0) == pyseccomp.KILL_PROCESS


def test_the_architectures_differ_only_by_the_old_calls_that_aarch64_lacks():
    x86, arm = (Filter(name).allowed_without_arguments() for name in seccomp.ARCHITECTURES)
    old = "access alarm dup2 lstat open pause poll readlink select stat time"
    assert arm == x86 - set(old.split())


def test_another_architecture_is_named_as_unsupported():
    with pytest.raises(ConfinementMissingError, match="not s390x"):
        seccomp.compile_filter("s390x")
