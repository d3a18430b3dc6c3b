"""The sandbox as Heldout sets it up, for the server, workers and authoring commands alike."""

import sys
from typing import TYPE_CHECKING

from heldout.errors import UnavailableError
from heldout.paths import BUNDLED_CHALLENGES
from heldout_sandbox.job import SandboxError

if TYPE_CHECKING:
    from heldout.settings import Settings
    from heldout_sandbox.supervisor import Sandbox

# Importing these in the template loads the libraries and every entry that a job may name.
PRELOAD = ("heldout.grading.inside.preload", "heldout.authoring.generator_entry")


def require_linux() -> None:
    if sys.platform != "linux":
        raise UnavailableError(
            "This command needs Linux, to confine code. The client commands work on any system."
        )


def launch_sandbox(settings: "Settings | None" = None) -> "Sandbox":
    """Start the template and return at once, so that the caller can load while it warms."""
    require_linux()
    from heldout_sandbox.supervisor import Sandbox

    if settings is None:
        return Sandbox(preload=PRELOAD, hidden=[BUNDLED_CHALLENGES])
    hidden = [
        BUNDLED_CHALLENGES,
        settings.data,
        *settings.challenges,
        *filter(None, [settings.sources]),
    ]
    return Sandbox(preload=PRELOAD, cores=settings.cores, hidden=hidden)


def await_sandbox(sandbox: "Sandbox") -> "Sandbox":
    """Wait for the self-test. There is no unconfined mode to fall back on."""
    try:
        sandbox.wait_until_ready()
    except SandboxError as error:
        sandbox.close()
        raise UnavailableError(f"Cannot grade here: {error} See `heldout doctor`.") from error
    return sandbox


def start_sandbox() -> "Sandbox":
    return await_sandbox(launch_sandbox())
