"""seccomp decides which system calls can be made. What is not listed here fails with EPERM."""

import ctypes
import errno
import os
import resource
import struct

from heldout_sandbox.confinement.kernel import Option, memfd_create, prctl
from heldout_sandbox.job import ConfinementMissingError

ARCHITECTURES = ("x86_64", "aarch64")  # every number below is the same on both

# A name that an architecture lacks, such as `stat` on aarch64, is left out of its filter.
_ALWAYS = (
    # Descriptors that it holds. recvmsg takes the job; no socket can be made or sent.
    "read readv pread64 write writev lseek close dup dup2 dup3 recvmsg",
    # Looking at files. Landlock decides what can be opened.
    "stat lstat fstat newfstatat statx access faccessat faccessat2 readlink readlinkat",
    "getdents64 getcwd",
    # Its own memory, under RLIMIT_AS.
    "brk munmap mremap mprotect",
    # Its own threads.
    "rseq set_robust_list sched_yield sched_getaffinity getcpu exit exit_group",
    # Waiting, which the wall clock ends.
    "nanosleep clock_nanosleep poll ppoll select pselect6 pause restart_syscall",
    # Its own signals and alarms. SIGKILL cannot be caught.
    "rt_sigaction rt_sigprocmask rt_sigreturn rt_sigpending sigaltstack alarm setitimer getitimer",
    # Harmless facts.
    "clock_gettime clock_getres gettimeofday time times getrusage getrlimit sysinfo uname",
    "getrandom getpid getppid gettid getuid geteuid getgid getegid",
)
# The C library falls back on older calls, whose arguments a filter can see, only after ENOSYS.
_NOT_IMPLEMENTED = ("clone3", "openat2")

_OWN_PID = 0x7E57AB1E  # stands for the child's pid until it is known
_ACCESS_MODE = 3
_MAP_SHARED, _MAP_ANONYMOUS, _MAP_HUGETLB = 0x1, 0x20, 0x40000
_THREAD = 0x10F00  # CLONE_VM, _FS, _FILES, _SIGHAND and _THREAD
_THREAD_OPTIONS = 0x17C0000  # CLONE_SYSVSEM, _SETTLS, _DETACHED and the three for thread ids
_MADVISE = (0, 1, 2, 3, 4, 8, 14, 15)  # read-ahead, freeing, huge pages
_FCNTL = (0, 1, 2, 3, 1030)  # duplicating and flags; no locks, leases, owners or pipe sizes
_IOCTL = (0x5401, 0x5413, 0x5450, 0x5451)  # TCGETS, TIOCGWINSZ, FIONCLEX, FIOCLEX
_FUTEX_WAIT, _FUTEX_WAKE, _FUTEX_REQUEUE, _FUTEX_PRIVATE = (0, 9), (1, 10), (3, 4, 5), 0x80
_FILTER_MODE = 2

_INT, _WORD = (1 << 32) - 1, (1 << 64) - 1
Condition = tuple[int, int, int]  # argument number, mask, value


def _conditional() -> list[tuple[str, list[Condition]]]:
    rules: list[tuple[str, list[Condition]]] = [
        # Threads, but no processes or namespaces.
        ("clone", [(0, _INT & ~_THREAD_OPTIONS, _THREAD)]),
        # Shared anonymous memory outlives its mapping, so RLIMIT_AS would not count it.
        ("mmap", [(3, _MAP_SHARED | _MAP_HUGETLB, 0)]),
        ("mmap", [(3, _MAP_ANONYMOUS | _MAP_HUGETLB, 0)]),
        # Signals to itself, for abort(). Landlock covers signals only from ABI 6.
        ("kill", [(0, _INT, _OWN_PID)]),
        ("tgkill", [(0, _INT, _OWN_PID)]),
        # Reading its own limits, and lowering those that come with the job.
        ("prlimit64", [(0, _INT, 0), (2, _WORD, 0)]),
    ]
    for limit in (resource.RLIMIT_AS, resource.RLIMIT_CPU, resource.RLIMIT_STACK):
        rules.append(("prlimit64", [(0, _INT, 0), (1, _INT, limit)]))
    # Before ABI 3, Landlock lets O_TRUNC empty a file that is not opened for writing.
    for name, flags in (("open", 1), ("openat", 2)):
        rules.append((name, [(flags, _ACCESS_MODE | os.O_TRUNC, os.O_RDONLY)]))
        rules += [(name, [(flags, _ACCESS_MODE, mode)]) for mode in (os.O_WRONLY, os.O_RDWR)]
    private = [_FUTEX_PRIVATE | each for each in (*_FUTEX_WAIT, *_FUTEX_WAKE, *_FUTEX_REQUEUE)]
    rules += [("futex", [(1, 0xFF, operation)]) for operation in (*private, *_FUTEX_WAKE)]
    rules += [("madvise", [(2, _INT, advice)]) for advice in _MADVISE]
    rules += [("fcntl", [(1, _INT, command)]) for command in _FCNTL]
    rules += [("ioctl", [(1, _INT, request)]) for request in _IOCTL]
    return rules


def compile_filter(architecture: str) -> bytes:
    """The policy as a BPF program. A call made the way of another architecture kills."""
    if architecture not in ARCHITECTURES or struct.calcsize("P") != 8:
        raise ConfinementMissingError(
            f"The seccomp policy is for 64-bit Python on x86_64 or aarch64, not {architecture}."
        )
    try:
        import pyseccomp
    except (RuntimeError, OSError) as error:
        raise ConfinementMissingError(
            "libseccomp is not installed. On Debian and Ubuntu its package is libseccomp2."
        ) from error

    policy = pyseccomp.SyscallFilter(pyseccomp.ERRNO(errno.EPERM))
    policy.set_attr(pyseccomp.Attr.ACT_BADARCH, pyseccomp.KILL_PROCESS)
    target = getattr(pyseccomp.Arch, architecture.upper())
    if not policy.exist_arch(target):
        policy.add_arch(target)
        policy.remove_arch(pyseccomp.Arch.NATIVE)
    for name in " ".join(_ALWAYS).split():
        policy.add_rule(pyseccomp.ALLOW, name)
    for name in _NOT_IMPLEMENTED:
        policy.add_rule(pyseccomp.ERRNO(errno.ENOSYS), name)
    # Two runs could talk through a futex on a library's page, so a shared wait never sleeps.
    for operation in _FUTEX_WAIT:
        shared_wait = pyseccomp.Arg(1, pyseccomp.MASKED_EQ, 0xFF, operation)
        policy.add_rule(pyseccomp.ERRNO(errno.EAGAIN), "futex", shared_wait)
    for name, conditions in _conditional():
        checks = [pyseccomp.Arg(at, pyseccomp.MASKED_EQ, *rest) for at, *rest in conditions]
        policy.add_rule(pyseccomp.ALLOW, name, *checks)
    with open(memfd_create(), "w+b") as exported:
        policy.export_bpf(exported)
        exported.seek(0)
        return exported.read()


def for_process(program: bytes, pid: int) -> bytes:
    return program.replace(struct.pack("=I", _OWN_PID), struct.pack("=I", pid))


def install(program: bytes) -> None:
    """Bind the calling thread, and every thread that it starts."""
    instructions = ctypes.create_string_buffer(for_process(program, os.getpid()), len(program))
    header = (ctypes.c_uint64 * 2)(len(program) // 8, ctypes.addressof(instructions))
    prctl(Option.SECCOMP, _FILTER_MODE, ctypes.addressof(header))


def require_support() -> None:
    try:
        prctl(Option.SECCOMP, _FILTER_MODE)
    except OSError as error:
        if error.errno != errno.EFAULT:  # the answer to a missing program, where filters work
            raise ConfinementMissingError(
                f"seccomp filters are not available ({error.strerror})."
            ) from error
