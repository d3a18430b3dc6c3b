import subprocess
import sys

import pytest

from heldout_sandbox.confinement import landlock
from heldout_sandbox.supervisor import Sandbox
from sandbox.snippets import ENTRIES

ABIS = range(landlock.OLDEST_ABI, min(landlock.offered_abi(), landlock.NEWEST_ABI) + 1)


@pytest.fixture(scope="module")
def bare():
    """A sandbox without the scientific libraries."""
    with Sandbox([ENTRIES]) as sandbox:
        yield sandbox


@pytest.fixture(scope="module", params=ABIS, ids="abi{}".format)
def capped(request):
    """The same, once for each version of Landlock that a host may have."""
    with Sandbox([ENTRIES], landlock_abi=request.param) as sandbox:
        yield sandbox


@pytest.fixture
def own():
    """A sandbox that the test may break."""
    with Sandbox([ENTRIES]) as sandbox:
        sandbox.wait_until_ready()
        yield sandbox


@pytest.fixture(scope="module")
def bystander():
    """A process of the same user, for confined code to aim at."""
    waits = [sys.executable, "-c", "import sys; sys.stdin.read()"]
    with subprocess.Popen(waits, stdin=subprocess.PIPE) as process:
        yield process
