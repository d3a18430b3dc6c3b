"""What `serve` and `worker` share, as processes that run until they are told to stop."""

import signal
import sys


def exit_on_signals() -> None:
    """SIGTERM and Ctrl-C unwind the command, which closes what it opened, and exit with 0."""
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: sys.exit(0))
