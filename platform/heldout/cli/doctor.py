"""`heldout doctor`: what this machine offers the sandbox, and what it lacks."""

import json
import os
import platform
import sys
from collections.abc import Callable, Iterator
from dataclasses import asdict, dataclass
from typing import Literal

import click

from heldout.authoring.sandbox import launch_sandbox, require_linux
from heldout.errors import UnavailableError
from heldout.terminal import printable
from heldout_sandbox.job import Job, SandboxError

CANNOT_GRADE = 1

Status = Literal["ok", "note", "missing"]
_COLOURS = {"ok": "green", "note": "yellow", "missing": "red"}


@dataclass(frozen=True)
class Finding:
    name: str
    status: Status
    detail: str


@click.command()
@click.option("--json", "as_json", is_flag=True, help="Print the findings as JSON.")
@click.pass_context
def doctor(context: click.Context, as_json: bool) -> None:
    """Check that this machine can confine and grade code. Exits with 1 if it cannot."""
    findings = list(_examine())
    can_grade = all(finding.status != "missing" for finding in findings)
    if as_json:
        click.echo(json.dumps({"can_grade": can_grade, "checks": [*map(asdict, findings)]}))
    else:
        for finding in findings:
            status = click.style(f"{finding.status:8}", fg=_COLOURS[finding.status])
            click.echo(f"{status} {finding.name:13} {printable(finding.detail)}")
        click.echo(f"\nThis machine {'can' if can_grade else 'cannot'} grade.")
    context.exit(0 if can_grade else CANNOT_GRADE)


def _examine() -> Iterator[Finding]:
    system = _check("system", _system)
    yield system
    if system.status == "missing":
        return
    features = [
        _check("landlock", _landlock),
        _check("seccomp", _seccomp),
        _check("supervision", _supervision),
    ]
    yield from features
    yield _capacity()
    yield _access_times()
    if all(feature.status == "ok" for feature in features):
        yield _check("self-test", _self_test)


def _check(name: str, describe: Callable[[], str]) -> Finding:
    try:
        return Finding(name, "ok", describe())
    except (SandboxError, UnavailableError) as error:
        return Finding(name, "missing", str(error))


def _system() -> str:
    require_linux()
    return f"Linux {platform.release()} on {platform.machine()}, Python {platform.python_version()}"


def _landlock() -> str:
    from heldout_sandbox.confinement import landlock

    return f"ABI {landlock.offered_abi()}; {landlock.OLDEST_ABI} is enough"


def _seccomp() -> str:
    from heldout_sandbox.confinement import seccomp

    seccomp.require_support()
    seccomp.compile_filter(platform.machine())
    return "the kernel takes filters, and libseccomp builds the policy"


def _supervision() -> str:
    from heldout_sandbox.selftest import require_kernel_calls

    require_kernel_calls()
    return "pidfd, memfd and close_range calls work"


def _capacity() -> Finding:
    from heldout_sandbox.cores import usable_cores

    cores = usable_cores()
    memory_mb = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") >> 20
    detail = f"{cores} at a time, with {memory_mb:,} MB of memory"
    if memory_mb < (cores + 1) * Job.memory_limit_mb:
        advice = f"each may take {Job.memory_limit_mb:,} MB, so lower the challenges' limits"
        return Finding("runs", "note", f"{detail}; {advice}")
    return Finding("runs", "ok", detail)


def _access_times() -> Finding:
    flags = [os.statvfs(folder).f_flag for folder in (sys.prefix, sys.base_prefix, "/usr/lib")]
    if all(each & (os.ST_NOATIME | os.ST_RDONLY) for each in flags):
        return Finding("access times", "ok", "reading a library leaves no trace")
    return Finding(
        "access times",
        "note",
        "a run can see which libraries earlier runs read; mount them read-only or noatime",
    )


def _self_test() -> str:
    with launch_sandbox() as sandbox:
        sandbox.wait_until_ready()
    return "a confined run was refused files, sockets, processes and signals"
