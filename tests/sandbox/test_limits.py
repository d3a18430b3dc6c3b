"""Time, memory, output and threads are bounded, and no misbehaviour counts as our fault."""

import signal
import time

import psutil
import pytest

from heldout_sandbox import wire
from heldout_sandbox.job import Ending, Frame
from heldout_sandbox.watch import MOST_THREADS
from sandbox.snippets import error_of, evaluate, eventually, job, number

STALLS = {
    "looping": "while True: pass",
    "sleeping": "time.sleep(600)",
    "ignoring signals": "signal.pthread_sigmask(0, signal.valid_signals())\nwhile True: pass",
    "closing its pipes": "os.closerange(0, 256); time.sleep(600)",
    "stopping itself": "os.kill(os.getpid(), signal.SIGSTOP)",
    "starting threads": (
        "for _ in range(20): threading.Thread(target=exec, args=['while 1: 0']).start()\n"
        "time.sleep(600)"
    ),
    "endless output": "while True: os.write(1, bytes(65536))",
    "endless output by the byte": "while True: os.write(2, b'x')",
    "half a result": f"os.write(3, {wire.result_header(100)!r}); time.sleep(600)",
    "taking back its output": (
        "back = os.open('/proc/self/fd/1', os.O_RDONLY | os.O_NONBLOCK)\n"
        "for _ in range(2000): os.write(1, b'x'); error_of('os.read(back, 1)', globals())\n"
        "time.sleep(600)"
    ),
}

# Leaves less room than one BLAS buffer, at once and without touching a page.
FILL_MEMORY = """
held = []
take = "held.append(mmap.mmap(-1, 4 << 20, flags=mmap.MAP_PRIVATE))"
while error_of(take, globals()) != "ENOMEM":
    pass
held.pop()
"""


@pytest.mark.parametrize("stall", STALLS)
def test_cannot_outlast_its_time_limit(bare, stall):
    bare.wait_until_ready()
    code = f"print(os.getpid())\n{STALLS[stall]}"
    began = time.monotonic()
    outcome = bare.run(job(code, time_limit_seconds=0.3, want_stack=True))
    assert 0.3 <= time.monotonic() - began < 0.3 + 0.5
    assert outcome.ending is Ending.TIME_LIMIT
    if stall != "taking back its output":
        pid = int(outcome.output.split(b"\n")[0])
        eventually(lambda: not psutil.pid_exists(pid))


def test_threads_do_not_outlive_the_result(bare):
    code = "threading.Thread(target=time.sleep, args=[600]).start(); result = os.getpid()"
    pid = evaluate(bare, code)
    eventually(lambda: not psutil.pid_exists(pid))


def test_a_forged_result_ends_the_run(bare):
    code = f"print(os.getpid()); os.write(3, {wire.result_header(0)!r}); time.sleep(600)"
    outcome = bare.run(job(code))
    assert (outcome.ending, outcome.result) == (Ending.RETURNED, b"")
    eventually(lambda: not psutil.pid_exists(int(outcome.output)))


def test_cannot_hide_by_ending_its_first_thread(bare):
    code = f"threading.Thread(target=time.sleep, args=[600]).start(); syscall({number('exit')}, 0)"
    assert bare.run(job(code, time_limit_seconds=60)).ending is Ending.DIED


def test_the_stack_names_the_line_at_the_time_limit_even_inside_c(bare):
    code = "def größe():\n    sum(range(10**15))\ngröße()"
    stack = bare.run(job(code, time_limit_seconds=0.3, want_stack=True)).stack
    assert stack[-2:] == (Frame("snippet.py", 3, "<module>"), Frame("snippet.py", 2, "größe"))


@pytest.mark.parametrize(
    "code",
    [
        "bytearray(200 << 20)",
        "held = []\nwhile True: held.append([0.5, len(held)])",
        "while True: threading.Thread(target=time.sleep, args=[600]).start()",
        FILL_MEMORY + "ctypes.string_at(0)",
        FILL_MEMORY + "os.abort()",
        FILL_MEMORY + "libc.exit(1)",
        FILL_MEMORY + "raise ImportError('failed to map segment')",
    ],
    ids=["at once", "bit by bit", "stacks", "crash", "abort", "exit in C", "other error"],
)
def test_running_out_of_memory_says_so(bare, code):
    assert bare.run(job(code, memory_limit_mb=64)).ending is Ending.MEMORY_LIMIT


def test_a_hang_at_the_memory_limit_is_put_down_to_memory(bare):
    stuck = job(FILL_MEMORY + "time.sleep(600)", memory_limit_mb=64, time_limit_seconds=0.5)
    assert bare.run(stuck).ending is Ending.MEMORY_LIMIT


def test_the_whole_budget_can_be_used_whatever_the_size_of_the_inputs(bare):
    code = "result = len(bytearray(62 << 20)) >> 20"
    assert evaluate(bare, code, bytes(30 << 20), memory_limit_mb=64) == 62


def test_cannot_raise_its_limits(bare):
    code = """
        import resource
        result = []
        for name in ("AS", "CPU", "NOFILE", "CORE", "FSIZE"):
            limit = getattr(resource, f"RLIMIT_{name}")
            more = resource.getrlimit(limit)[0] + 4096
            try:
                resource.setrlimit(limit, (more, more))
                result.append(name)
            except ValueError:
                pass
    """
    assert evaluate(bare, code) == []


def test_cannot_keep_memory_that_its_limit_does_not_count(bare):
    for attempt in (
        "mmap.mmap(-1, 4096, flags=mmap.MAP_SHARED)",
        "mmap.mmap(-1, 2 << 20, flags=mmap.MAP_PRIVATE | 0x40000)",  # MAP_HUGETLB
        f"syscall({number('memfd_create')}, b'more', 0)",
        "import fcntl; fcntl.fcntl(1, fcntl.F_SETPIPE_SZ, 1 << 20)",
    ):
        assert error_of(bare, attempt) == "EPERM", attempt
    assert error_of(bare, "open('/dev/zero')") == "EACCES"


def test_cannot_fill_the_kernel_with_page_tables(bare):
    code = f"""
        for step in range(4000):
            page = syscall({number("mmap")}, (1 << 40) + (step << 30), 4096, 3, 0x22, -1, 0)
            ctypes.memset(page, 1, 1)
        time.sleep(600)
    """
    assert bare.run(job(code, memory_limit_mb=64)).ending is Ending.MEMORY_LIMIT


def test_cannot_start_thousands_of_threads(bare):
    code = f"""
        threading.stack_size(1 << 17)
        for _ in range({MOST_THREADS}):
            threading.Thread(target=time.sleep, args=[600]).start()
        time.sleep(600)
    """
    assert bare.run(job(code)).ending is Ending.MEMORY_LIMIT


def test_threads_are_kept_to_one_core(bare):
    code = """
        def until_pinned():
            while len(os.sched_getaffinity(0)) > 1:
                time.sleep(0.01)
            result.append(*os.sched_getaffinity(0))
        result = []
        threads = [threading.Thread(target=until_pinned) for _ in range(4)]
        for thread in threads: thread.start()
        for thread in threads: thread.join()
    """
    cpus = evaluate(bare, code)
    assert (len(cpus), len(set(cpus))) == (4, 1)


@pytest.mark.parametrize("write", ["sys.stdout.buffer.write(noise)", "os.write(2, noise)"])
def test_ten_megabytes_of_output_are_cut_and_leave_the_result_alone(bare, write):
    outcome = bare.run(job(f"noise = b'\\0\\xff' * 5_000_000; {write}; result = 3"))
    assert (outcome.result, outcome.output, outcome.output_cut) == (b"3", b"\0\xff" * 5000, True)


@pytest.mark.parametrize(("cap", "cut"), [(0, True), (2, True), (3, False)])
def test_output_is_marked_as_cut_only_past_the_cap(bare, cap, cut):
    outcome = bare.run(job("print('ab')", max_output_bytes=cap))
    assert (outcome.output, outcome.output_cut) == (b"ab\n"[:cap], cut)


def test_endless_output_is_read_at_a_bounded_rate(bare):
    bare.wait_until_ready()
    server = psutil.Process()
    before = server.io_counters().read_count
    bare.run(job("while True: os.write(1, bytes(4096))", time_limit_seconds=1))
    assert server.io_counters().read_count - before < 1500


@pytest.mark.parametrize(("cap", "ending"), [(5, Ending.RETURNED), (4, Ending.RESULT_TOO_LARGE)])
def test_a_result_past_the_cap_is_refused(bare, cap, ending):
    assert bare.run(job("result = 12345", max_result_bytes=cap)).ending is ending


@pytest.mark.parametrize(
    ("code", "exit_status"),
    [
        ("sys.exit()", 0),
        ("sys.exit(3)", 3),
        ("sys.exit('why')", 1),
        ("os._exit(0)", 0),
        ("libc.exit(4)", 4),
        ("raise KeyboardInterrupt", 1),
        ("os.closerange(0, 256)", 1),
        ("os.abort()", -signal.SIGABRT),
        ("ctypes.string_at(0)", -signal.SIGSEGV),
        ("os.kill(os.getpid(), signal.SIGKILL)", -signal.SIGKILL),
        ("os.write(3, b'garbage'); time.sleep(600)", None),
        (f"os.write(3, {wire.result_header(9)!r}); os._exit(0)", 0),
    ],
)
def test_no_way_of_dying_counts_as_a_fault_of_the_sandbox(bare, code, exit_status):
    outcome = bare.run(job(code))
    assert (outcome.ending, outcome.exit_status) == (Ending.DIED, exit_status)
    assert evaluate(bare, "result = 1") == 1
