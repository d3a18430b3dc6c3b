"""Starting, replacing and ending the sandbox's processes."""

import os
import signal
import threading
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest

from heldout_sandbox import selftest
from heldout_sandbox.job import ConfinementMissingError, Ending, Job, Outcome, SandboxError
from heldout_sandbox.supervisor import Sandbox
from sandbox.rehearsing import PAGES
from sandbox.snippets import (
    ENTRIES,
    evaluate,
    eventually,
    is_gone,
    job,
    result_of,
    start_python,
    template_of,
)

# Two threads, so that a test can tell this child from the spares.
BUSY = "threading.Thread(target=time.sleep, args=[600]).start(); time.sleep(600)"
SERVER = f"""
    from heldout_sandbox.supervisor import Sandbox
    from sandbox.snippets import job
    with Sandbox([{ENTRIES!r}]) as sandbox:
        try:
            sandbox.wait_until_ready()
            print("ready", flush=True)
            sandbox.run(job({BUSY!r}, time_limit_seconds=600))
        except KeyboardInterrupt:
            print(sandbox.run(job("result = 1")).result.decode())
"""


def busy_child(template):
    def find():
        try:
            return next((child for child in template.children() if child.num_threads() > 1), None)
        except psutil.NoSuchProcess:
            return None

    return eventually(find)


def settled_children(sandbox):
    template = template_of(sandbox)

    def all_waiting():
        children = template.children()
        full = len(children) == sandbox._children and not any(map(is_gone, children))
        return full and all(child.status() == "sleeping" for child in children) and children

    return eventually(all_waiting)


def test_spares_made_in_a_lull_have_the_rehearsed_pages_but_none_of_its_changes():
    with Sandbox(["sandbox.rehearsing"]) as sandbox:
        sandbox.wait_until_ready()
        spares = settled_children(sandbox)
        runs = [result_of(sandbox.run(Job("sandbox.rehearsing:run", ()))) for _ in spares]
    untouched, rehearsed, others = zip(*runs, strict=True)
    assert all(untouched)
    assert min(rehearsed) < PAGES // 20
    assert min(others) >= PAGES // 2


def test_dead_spares_are_replaced_and_cost_no_job(own):
    for child in settled_children(own):
        child.kill()
    assert evaluate(own, "result = 1") == 1


def test_a_dead_template_is_replaced_and_its_children_die(own):
    template, children = template_of(own), settled_children(own)
    template.kill()
    eventually(lambda: all(map(is_gone, children)))
    assert evaluate(own, "result = 2") == 2
    assert own.healthy
    assert template_of(own) != template


def test_a_job_that_dies_with_the_template_is_our_fault(own):
    with ThreadPoolExecutor() as threads:
        running = threads.submit(own.run, job(BUSY, time_limit_seconds=60))
        child = busy_child(template_of(own))
        template_of(own).kill()
        with pytest.raises(SandboxError, match="template"):
            running.result()
    eventually(lambda: is_gone(child))
    eventually(lambda: own.healthy)


def test_a_template_that_cannot_restart_is_unhealthy_until_it_can(tmp_path, monkeypatch):
    fault = tmp_path / "fault"
    (tmp_path / "fragile.py").write_text(f"import os\nassert not os.path.exists({str(fault)!r})")
    monkeypatch.syspath_prepend(tmp_path)
    with Sandbox([ENTRIES, "fragile"]) as sandbox:
        sandbox.wait_until_ready()
        fault.touch()
        template_of(sandbox).kill()
        eventually(lambda: not sandbox.healthy)
        with pytest.raises(SandboxError, match="AssertionError"):
            sandbox.run(job(""))
        fault.unlink()
        eventually(lambda: sandbox.healthy)
        assert evaluate(sandbox, "result = 1") == 1


def test_children_and_template_die_with_the_server():
    with start_python(SERVER) as server:
        try:
            assert server.stdout.readline() == "ready\n"
            (template,) = psutil.Process(server.pid).children()
            family = [busy_child(template), template, *template.children()]
        finally:
            server.kill()
        eventually(lambda: all(map(is_gone, family)))


def test_ctrl_c_reaches_only_the_server():
    with start_python(SERVER, start_new_session=True) as server:
        try:
            assert server.stdout.readline() == "ready\n"
            busy_child(*psutil.Process(server.pid).children())
            os.killpg(server.pid, signal.SIGINT)
            assert server.communicate(timeout=60) == ("1\n", "")
        finally:
            server.kill()


def test_outlives_the_thread_that_started_it():
    with ThreadPoolExecutor() as threads:
        sandbox = threads.submit(Sandbox, [ENTRIES]).result()
        first = threads.submit(evaluate, sandbox, "result = os.getppid()").result()
    with sandbox:
        assert evaluate(sandbox, "time.sleep(0.1); result = os.getppid()") == first


def test_closing_ends_running_jobs_and_every_process(own):
    template = template_of(own)
    with ThreadPoolExecutor() as threads:
        running = threads.submit(own.run, job(BUSY, time_limit_seconds=60))
        family = [busy_child(template), template, *template.children()]
        own.close()
        assert isinstance(running.exception(), SandboxError)
    eventually(lambda: all(map(is_gone, family)))
    assert not own.healthy
    with pytest.raises(SandboxError, match="closed"):
        own.run(job(""))


def test_many_runs_leak_no_descriptors_threads_processes_or_memory(own):
    """Set HELDOUT_TEST_RUNS for a longer run."""
    server, template = psutil.Process(), template_of(own)
    mixture = [job(code) for code in ("print(1)", "os.abort()", "1 / 0", "bytearray(1 << 40)")]

    def run_and_count(runs):
        for number in range(runs):
            own.run(mixture[number % len(mixture)])
        settled_children(own)
        counts = server.num_fds(), template.num_fds(), threading.active_count()
        return counts, [each.memory_info().rss for each in (server, template)]

    counts, sizes = run_and_count(40)
    later_counts, later_sizes = run_and_count(int(os.environ.get("HELDOUT_TEST_RUNS", "300")))
    assert all(later <= first for later, first in zip(later_counts, counts, strict=True))
    assert all(later < first + (1 << 20) for later, first in zip(later_sizes, sizes, strict=True))


@pytest.mark.parametrize(
    ("call", "error", "named"),
    [
        ("'landlock_create_ruleset'", "ENOSYS", "Landlock is not available"),
        ("'landlock_create_ruleset'", "EOPNOTSUPP", "lsm="),
        ("'landlock_restrict_self'", "EPERM", "Landlock is not available"),
        ("'prctl', Arg(0, EQ, 22)", "EINVAL", "seccomp filters are not available"),
        ("'pidfd_open'", "ENOSYS", "pidfd_open"),
        ("'pidfd_send_signal'", "EPERM", "pidfd_send_signal"),
        ("'close_range'", "EPERM", "close_range"),
        ("'memfd_create'", "ENOSYS", "memfd_create"),
        ("'landlock_restrict_self'", "0", "Landlock let it"),  # claims success and does nothing
        ("'prctl', Arg(0, EQ, 22)", "0", "seccomp let it"),
    ],
)
def test_a_missing_kernel_feature_is_named_and_nothing_runs(call, error, named):
    code = f"""
        from errno import *
        from pyseccomp import ALLOW, EQ, ERRNO, Arg, SyscallFilter
        from heldout_sandbox.job import ConfinementMissingError
        from heldout_sandbox.supervisor import Sandbox
        from sandbox.snippets import job

        older_kernel = SyscallFilter(ALLOW)
        older_kernel.add_rule(ERRNO({error}), {call})
        older_kernel.load()
        with Sandbox([{ENTRIES!r}]) as sandbox:
            for attempt in (sandbox.wait_until_ready, lambda: sandbox.run(job(""))):
                try:
                    attempt()
                except ConfinementMissingError as error:
                    print(sandbox.healthy, error)
    """
    output, errors = start_python(code).communicate()
    at_start, at_run = output.splitlines()
    assert errors == ""
    assert at_start == at_run
    assert at_start.startswith("False ")
    assert named in at_start


def test_a_self_test_that_does_not_finish_is_a_failure_of_another_kind():
    with pytest.raises(SandboxError, match="time_limit") as raised:
        selftest.judge(Outcome(Ending.TIME_LIMIT))
    assert not isinstance(raised.value, ConfinementMissingError)


@pytest.mark.parametrize(
    ("source", "named"),
    [
        ("import absent", "No module named 'absent'"),
        ("import os; os._exit(1)", "template process"),
        ("import mmap; kept = mmap.mmap(-1, 1)", "memory that runs share"),
        ("import _thread, time; _thread.start_new_thread(time.sleep, (60,))", "thread running"),
    ],
)
def test_a_preload_that_is_broken_or_unsafe_is_refused(tmp_path, monkeypatch, source, named):
    (tmp_path / "unfit.py").write_text(source)
    monkeypatch.syspath_prepend(tmp_path)
    with Sandbox(["unfit"]) as sandbox, pytest.raises(SandboxError, match=named):
        sandbox.wait_until_ready()
