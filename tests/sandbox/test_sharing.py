"""Cores are shared fairly between callers, and never overbooked."""

import itertools
import os
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from heldout_sandbox import supervisor
from heldout_sandbox.cores import CorePool, usable_cores
from heldout_sandbox.supervisor import Sandbox
from sandbox.snippets import ENTRIES, evaluate, eventually, job, result_of

SPAN = "began = time.monotonic(); time.sleep({}); result = began, time.monotonic()"


@pytest.fixture
def two_cores(monkeypatch):
    monkeypatch.setattr(supervisor, "usable_cores", lambda: 2)
    with Sandbox([ENTRIES]) as sandbox:
        sandbox.wait_until_ready()
        yield sandbox


def most_at_once(spans):
    return max(sum(began <= moment < ended for began, ended in spans) for moment, _ in spans)


def test_running_children_never_outnumber_the_cores(two_cores):
    with ThreadPoolExecutor(8) as threads:
        spans = list(threads.map(lambda _: evaluate(two_cores, SPAN.format(0.1)), range(8)))
    assert most_at_once(spans) == two_cores.cores == 2


def test_a_batch_uses_idle_cores_and_keeps_its_order(two_cores):
    jobs = [job(SPAN.format(seconds)) for seconds in (0.5, 0, 0)]
    slow, *quick = spans = [result_of(outcome) for outcome in two_cores.run_each(jobs)]
    assert slow[1] - slow[0] >= 0.5
    assert all(ended < slow[1] for _, ended in quick)
    assert most_at_once(spans) == 2


def test_a_batch_takes_its_jobs_lazily(bare):
    numbers = itertools.count()
    outcomes = bare.run_each(job(f"result = {number}") for number in numbers)
    assert [result_of(outcome) for outcome in itertools.islice(outcomes, 5)] == [0, 1, 2, 3, 4]
    outcomes.close()
    assert next(numbers) <= 5 + 2 * bare.cores


def test_a_slow_batch_gives_back_a_borrowed_core_and_loses_nothing(two_cores):
    with ThreadPoolExecutor() as threads:
        batch = threads.submit(list, two_cores.run_each([job(SPAN.format(1.5))] * 2))
        eventually(lambda: not two_cores._pool._free)
        _, other_ended = evaluate(two_cores, SPAN.format(0))
        first, second = map(result_of, batch.result())
    assert other_ended < first[1]
    assert second[0] > other_ended  # it was run again
    assert first[0] < other_ended  # and the first was not


def test_closing_a_batch_frees_its_cores(two_cores):
    outcomes = two_cores.run_each([job(""), *[job("time.sleep(600)", time_limit_seconds=600)] * 9])
    next(outcomes)
    outcomes.close()
    eventually(lambda: len(two_cores._pool._free) == 2 and not two_cores._pool._waiting)


def test_cores_go_to_the_entitled_in_order_of_arrival_and_then_to_borrowers():
    pool, served, threads = CorePool(1), [], []

    def queue(name):
        with pool.core(lambda: name != "borrower"):
            served.append(name)

    with pool.core(lambda: True):
        for name in ("first", "borrower", "second", "third"):
            threads.append(threading.Thread(target=queue, args=[name]))
            threads[-1].start()
            eventually(lambda: len(pool._waiting) == len(threads))
    for thread in threads:
        thread.join()
    assert served == ["first", "second", "third", "borrower"]


@pytest.mark.parametrize(
    ("membership", "files", "cores"),
    [
        ("0::/a/b", {}, 16),
        ("0::/a/b", {"a/b/cpu.max": "max 100000"}, 16),
        ("0::/a/b", {"a/b/cpu.max": "800000 100000", "a/cpu.max": "350000 100000"}, 3),
        ("0::/", {"cpu.max": "50000 100000"}, 1),
        ("0::/", {"cpu.max": "6400000 100000"}, 16),
        ("2:cpu,cpuacct:/a", {"cpu/cpu.cfs_quota_us": "400", "cpu/cpu.cfs_period_us": "100"}, 4),
        ("2:cpu:/", {"cpu/cpu.cfs_quota_us": "-1", "cpu/cpu.cfs_period_us": "100"}, 16),
    ],
)
def test_cores_respect_affinity_and_the_cgroup_quota(
    tmp_path, monkeypatch, membership, files, cores
):
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: set(range(16)))
    for name, text in {"membership": membership, **files}.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(f"{text}\n")
    assert usable_cores(tmp_path / "membership", tmp_path) == cores
