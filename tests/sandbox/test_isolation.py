"""Confined code reaches no other process, and no other run."""

import os
import secrets
import signal
import socket
import threading

import psutil
import pytest

from heldout_sandbox.inputs import shareable
from heldout_sandbox.job import Ending
from heldout_sandbox.supervisor import Sandbox
from sandbox.snippets import ENTRIES, REFUSED, error_of, evaluate, job, number, template_of

# Looks for a marker that it is given backwards, so that it does not find its own copy.
SEARCH_MEMORY = """
    import re
    backwards = bytes(inputs[0])
    pattern = re.compile(b"".join(b"[%c]" % byte + b"{1}" for byte in reversed(backwards)))
    result = False
    for line in open("/proc/self/maps").read().splitlines():
        span, rights = line.split()[:2]
        start, end = (int(address, 16) for address in span.split("-"))
        if rights.startswith("rw"):
            result |= bool(pattern.search((ctypes.c_char * (end - start)).from_address(start)))
"""


def test_memory_holds_nothing_of_the_server_or_of_other_runs(monkeypatch):
    marker = secrets.token_hex(16).encode()
    monkeypatch.setenv("HELDOUT_DATABASE_URL", marker.decode())
    with Sandbox([ENTRIES]) as sandbox:
        assert evaluate(sandbox, SEARCH_MEMORY, marker[::-1], marker) is True
        for _ in range(20):  # more than the spares, so the last is forked after a job has run
            evaluate(sandbox, "result = bytes(inputs[0]); print(result)", marker)
        assert evaluate(sandbox, SEARCH_MEMORY, marker[::-1]) is False


def test_cannot_see_the_environment_of_the_server(monkeypatch):
    monkeypatch.setenv("HELDOUT_TOKEN", "not-for-learners")
    with Sandbox([ENTRIES]) as sandbox:
        assert "not-for-learners" not in evaluate(sandbox, "result = str(os.environ)")


def test_holds_no_descriptor_but_its_own(tmp_path):
    code = """
        import stat
        result = []
        for descriptor in range(1024):
            if error_of("os.fstat(descriptor)", globals()) == "allowed":
                found = os.fstat(descriptor)
                result.append((stat.filemode(found.st_mode)[0], found.st_ino, found.st_nlink))
    """
    with open(tmp_path / "heldout.db", "w") as database:
        os.set_inheritable(database.fileno(), True)
        with Sandbox([ENTRIES]) as sandbox:
            for _ in range(20):
                held = evaluate(sandbox, code)
    null, output, errors, channel, library, own_maps, inputs = held
    assert [kind for kind, _, _ in held] == list("cpps---")
    assert null[1] == os.stat(os.devnull).st_ino
    assert output == errors
    assert library[1] == os.stat(os.__file__).st_ino
    assert sorted([own_maps[2], inputs[2]]) == [0, 1]  # a memory file has no name
    assert channel != output


def test_cannot_read_another_process_through_proc(capped, bystander):
    capped.wait_until_ready()
    template = template_of(capped)
    paths = [
        f"/proc/{pid}/{name}"
        for pid in (os.getpid(), bystander.pid, template.pid)
        for name in ("environ", "mem", "maps", "cmdline", "fd/0", "fd/1")
    ]
    errors = evaluate(capped, f"result = [error_of(f'open({{p!r}})', {{}}) for p in {paths!r}]")
    assert set(errors) == {"EACCES"}
    assert error_of(capped, "os.listdir('/proc')") == "EACCES"


def test_cannot_read_a_sibling_through_proc(capped):
    code = """
        siblings = [pid for pid in eval(bytes(inputs[0])) if pid != os.getpid()]
        paths = [f"/proc/{pid}/{name}" for pid in siblings for name in ("mem", "maps", "fd/1")]
        result = [error_of("open(path)", {"path": path}) for path in paths]
    """
    capped.wait_until_ready()
    template = template_of(capped)
    for _ in range(3):
        evaluate(capped, "time.sleep(0.02)")
    pids = [child.pid for child in template.children()]
    assert set(evaluate(capped, code, repr(pids).encode())) - {"ENOENT", "ESRCH"} == {"EACCES"}


def test_leaves_nothing_that_a_later_run_can_see(bare):
    rows = shareable(bytes(2 << 20))
    code = """
        result = hasattr(os, "note"), "NOTE" in os.environ, left_open.tell(), inputs[0][0]
        os.note = os.environ["NOTE"] = "1"
        left_open.read(10)
        inputs[0][0] = 1
    """
    assert {evaluate(bare, code, rows) for _ in range(25)} == {(False, False, 5, 0)}
    assert rows[0] == 0


def test_cannot_write_to_the_file_behind_a_shared_input(bare):
    code = """
        files = [fd for fd in range(4, 64) if error_of(f"os.fstat({fd})", globals()) != "EBADF"]
        (rows,) = [each for each in files if os.fstat(each).st_size == len(inputs[0])]
        attempts = ["os.write(rows, b'1')", "mmap.mmap(rows, 0)"]
        result = [error_of(attempt, globals()) for attempt in attempts]
    """
    rows = shareable(bytes(2 << 20))
    assert "allowed" not in evaluate(bare, code, rows)
    assert not any(rows)


def test_cannot_reach_the_rest_of_a_shared_input_from_a_slice(bare):
    marker = secrets.token_hex(16).encode()
    rows = shareable(bytes(2 << 20) + marker)
    assert evaluate(bare, SEARCH_MEMORY, marker[::-1], rows) is True
    assert evaluate(bare, SEARCH_MEMORY, marker[::-1], rows[: 2 << 20]) is False


def test_cannot_wait_for_a_message_on_a_page_that_runs_share(bare):
    code = f"""
        page = ctypes.cast(libc.getpid, ctypes.c_void_p).value & ~3
        value = ctypes.c_uint32.from_address(page).value
        result = error_of("syscall({number("futex")}, page, 0, value, 0)", globals())
    """
    assert evaluate(bare, code) == "EAGAIN"


def test_cannot_open_a_socket(capped):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        connect = f"import socket; socket.socket().connect({listener.getsockname()!r})"
        assert error_of(capped, connect) == "EPERM"
        listener.setblocking(False)
        with pytest.raises(BlockingIOError):
            listener.accept()
    for kind in ("socket(socket.AF_UNIX)", "socket(type=socket.SOCK_DGRAM)", "socketpair()"):
        assert error_of(capped, f"import socket; socket.{kind}") == "EPERM"


def test_cannot_start_a_process(capped):
    for attempt in (
        "os.fork() or os._exit(0)",
        "os.execv(sys.executable, ['python', '-c', ''])",
        "os.posix_spawn(sys.executable, ['python', '-c', ''], {})",
        "import subprocess; subprocess.run([sys.executable, '-c', ''])",
        f"syscall({number('clone')}, signal.SIGCHLD, 0, 0, 0, 0) or os._exit(0)",
    ):
        assert error_of(capped, attempt) == "EPERM", attempt
    assert error_of(capped, f"syscall({number('clone3')}, 0, 0)") == "ENOSYS"


def test_cannot_signal_trace_or_renice_a_process(capped, bystander):
    pid = bystander.pid
    niceness = psutil.Process(pid).nice()
    for attempt in (
        f"os.kill({pid}, signal.SIGKILL)",
        "os.kill(os.getppid(), signal.SIGKILL)",
        "os.kill(0, signal.SIGKILL)",  # the template's own process group
        f"syscall({number('tgkill')}, {pid}, {pid}, 9)",
        f"syscall({number('tkill')}, {pid}, 9)",
        f"syscall({number('pidfd_open')}, {pid}, 0)",
        f"import fcntl; fcntl.fcntl(1, fcntl.F_SETOWN, {pid})",
        f"syscall({number('ptrace')}, 0x4206, {pid}, 0, 0)",
        f"syscall({number('process_vm_readv')}, {pid}, 0, 0, 0, 0, 0)",
        f"os.setpriority(os.PRIO_PROCESS, {pid}, 19)",
        f"os.sched_setaffinity({pid}, [0])",
        f"import resource; resource.prlimit({pid}, resource.RLIMIT_AS, (1, 1))",
    ):
        assert error_of(capped, attempt) in REFUSED, attempt
    assert bystander.poll() is None
    assert psutil.Process(pid).nice() == niceness


KERNEL_OBJECTS = """
    io_uring_setup bpf userfaultfd perf_event_open unshare mount keyctl memfd_create shmget
    msgget semget mq_open inotify_init1 pipe2 prctl personality setsid mlock
"""


@pytest.mark.parametrize("name", KERNEL_OBJECTS.split())
def test_cannot_use_io_uring_or_other_kernel_objects(bare, name):
    assert error_of(bare, f"syscall({number(name)}, 0, 0, 0, 0, 0)") == "EPERM"


if os.uname().machine == "x86_64":  # an aarch64 process has no way to make a 32-bit call

    def test_a_call_of_a_foreign_architecture_kills(bare):
        getpid_by_int_0x80 = r"""
            code = mmap.mmap(-1, 4096, flags=mmap.MAP_PRIVATE, prot=7)
            code.write(b"\xb8\x14\x00\x00\x00\xcd\x80\xc3")
            ctypes.CFUNCTYPE(ctypes.c_int)(ctypes.addressof(ctypes.c_char.from_buffer(code)))()
        """
        # A kernel without 32-bit support answers with SIGSEGV.
        assert -bare.run(job(getpid_by_int_0x80)).exit_status in (signal.SIGSYS, signal.SIGSEGV)
        assert bare.run(job("syscall(0x40000000 | 39)")).exit_status == -signal.SIGSYS


def test_has_no_capabilities_and_cannot_gain_any(bare):
    bare.wait_until_ready()
    with open(f"/proc/{template_of(bare).pid}/status") as status:
        fields = dict(line.split(":") for line in status)
    assert [int(fields[name], 16) for name in ("CapEff", "CapPrm", "CapAmb")] == [0, 0, 0]
    assert int(fields["NoNewPrivs"]) == 1


def test_runs_side_by_side_get_their_own_inputs_and_output(bare):
    outcomes = {}

    def run(name):
        outcomes[name] = bare.run(job("result = bytes(inputs[0]); print(result)", name))

    threads = [threading.Thread(target=run, args=[b"%d" % each]) for each in range(40)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert len(outcomes) == 40
    for name, outcome in outcomes.items():
        assert outcome.ending is Ending.RETURNED
        assert outcome.result == outcome.output.strip() == repr(name).encode()
