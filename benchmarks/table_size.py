"""What may grow with the number of rows in a challenge."""

import re
import subprocess
import time
from contextlib import suppress
from functools import partial
from pathlib import Path

import numpy as np
from threadpoolctl import threadpool_limits

from benchmarks.client import SLUG, Client
from benchmarks.report import duration, line, medians, ratio, seconds
from benchmarks.sites import fresh_site, learner_token
from benchmarks.solutions import LINEAR_ON_ARRAYS
from heldout.grading.inside.loading import load_module
from support.folders import write_line_challenge
from support.places import HELDOUT

COLUMNS = 20
MILLION = 1_000_000


def _write_table(path, count):
    """Returns the features and the labels."""
    chance = np.random.default_rng(count)
    features = chance.normal(size=(count, COLUMNS)).round(4)
    labels = (features @ np.linspace(-1, 1, COLUMNS) + chance.normal(size=count)).round(4)
    header = ",".join([*(f"x{number}" for number in range(COLUMNS)), "y"])
    np.savetxt(path, np.column_stack([features, labels]), "%.4f", ",", header=header, comments="")
    return features, labels


def _write_large_challenge(site):
    """Returns the arguments of `predict`."""
    folder = write_line_challenge(site.folder / "challenges" / "large")
    test_features, _ = _write_table(folder / "hidden" / "test.csv", 10_000)
    return *_write_table(folder / "train.csv", MILLION), test_features


def million():
    """1,000,000 × 20 training rows as arrays, a linear model"""
    predict = load_module(LINEAR_ON_ARRAYS, "solution.py").predict
    with fresh_site() as site, threadpool_limits(1):
        fit = partial(predict, *_write_large_challenge(site))
        learner = Client(site.server().ready(), learner_token(site))
        submit = partial(learner.submit, LINEAR_ON_ARRAYS, "large")
        first = seconds(submit)
        graded, in_process = medians(submit, fit, repeats=7, pause=0.1)
        ratio("Submit", graded, in_process, "in process", most=1.2)
        ratio("the first Submit, which loads the rows", first, in_process, "in process")
        (practised,) = medians(partial(submit, kind="runs"), repeats=3)
        ratio("Run", practised, in_process, "in process")


def _time_and_peak(site, *arguments):
    """Seconds, and the most megabytes that the command's own process held."""
    started, peak = time.perf_counter(), 0
    command = [HELDOUT, "challenge", *arguments]
    with subprocess.Popen(command, env=site.environment, stdout=subprocess.DEVNULL) as process:
        while process.poll() is None:
            status = Path(f"/proc/{process.pid}/status").read_text()
            if found := re.search(r"VmHWM:\s+(\d+)", status):
                peak = int(found[1]) / 1000
            with suppress(subprocess.TimeoutExpired):
                process.wait(0.05)
    assert process.returncode == 0, arguments
    return time.perf_counter() - started, peak


def authoring():
    """`challenge new` and `check` on 1,000,000 × 20 rows, beside 100,000"""
    costs = {"new": [], "check": []}
    with fresh_site() as site:
        for count in (MILLION, MILLION // 10):
            table, folder = site.folder / "table.csv", site.folder / f"rows-{count}"
            _write_table(table, count)
            costs["new"].append(_time_and_peak(site, "new", folder, "--from", table, "--label=y"))
            costs["check"].append(_time_and_peak(site, "check", folder))
    for name, ((taken, peak), (small_taken, small_peak)) in costs.items():
        ratio(f"{name}, time", taken, small_taken, "small", most=10)
        beside = f"{peak / small_peak:.3g} × small ({small_peak:.0f} MB)"
        line(f"{name}, peak memory", f"{peak:.0f} MB", beside, "≤ 10", peak <= 10 * small_peak)


def explore():
    """Looking at a challenge with 30 and with 1,000,000 rows, the first time and again"""
    paths = {
        "workbench": "/challenges/{}",
        "summary of the columns": "/api/v1/challenges/{}/columns",
        "one column's plot": "/api/v1/challenges/{}/columns/0",
        "train.csv": "/api/v1/challenges/{}/train.csv",
    }
    with fresh_site() as site:
        _write_large_challenge(site)
        learner = Client(site.server().ready(), learner_token(site))
        for size, slug in (("small", SLUG), ("large", "large")):
            for name, path in paths.items():
                get = partial(learner.get, path.format(slug))
                first, again = seconds(get), seconds(get)
                line(f"{size}, {name}", duration(first), f"again {duration(again)}")
