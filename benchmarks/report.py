"""Timing, and printing what was measured."""

import os
import platform
import re
import sqlite3
import statistics
import time
from pathlib import Path

import psutil

from heldout.records.library import installed_packages
from support.postgresql import binaries


def seconds(action):
    started = time.perf_counter()
    action()
    return time.perf_counter() - started


def medians(*actions, repeats, pause=0.0):
    """Each action's median time. They take turns, so that all meet the same noise."""
    times = [[] for _ in actions]
    for _ in range(repeats):
        for action, own in zip(actions, times, strict=True):
            time.sleep(pause)
            own.append(seconds(action))
    return [statistics.median(own) for own in times]


def duration(time):
    return f"{time:,.2f} s" if time >= 1 else f"{1000 * time:.1f} ms"


def heading():
    found = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    processor = found[1] if found else platform.machine()
    gigabytes = psutil.virtual_memory().total / 2**30
    postgresql = binaries().parent.name if binaries() else "missing"
    print(f"{len(os.sched_getaffinity(0))} cores of {processor}, {gigabytes:.0f} GB")
    print(f"Linux {platform.release()}, load {os.getloadavg()[0]:.1f}")
    print(f"Python {platform.python_version()}, {installed_packages()}")
    print(f"SQLite {sqlite3.sqlite_version}, PostgreSQL {postgresql}")


def line(what, measured, beside="", goal="", met=None):
    outcome = {None: "", True: "met", False: "MISSED"}[met]
    print(f"  {what:<42} {measured:>11}  {beside:<34} {goal:<9} {outcome}".rstrip(), flush=True)


def ratio(what, time, other, name="cold", most=None):
    beside = f"{time / other:.3g} × {name} ({duration(other)})"
    goal = (f"≤ {most:g}", time / other <= most) if most else ()
    line(what, duration(time), beside, *goal)
