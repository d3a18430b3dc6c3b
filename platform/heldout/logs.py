"""The log of a server or worker, on stderr: lines to read on a terminal, JSON anywhere else."""

import logging
import re
import sys

import structlog
from structlog.typing import Processor

from heldout.terminal import printable

# Tokens and one-time links, and the password in a URL.
_SECRETS = re.compile(r"(?<=ho_)[\w-]{20,}|(?<=://)[^/\s:@\"]*:[^\s@\"]+(?=@)")


class _Formatter(structlog.stdlib.ProcessorFormatter):
    def format(self, record: logging.LogRecord) -> str:
        return printable(_SECRETS.sub("***", super().format(record)))


def configure_logs() -> None:
    """Libraries' warnings go the same way."""
    shared: list[Processor] = [
        structlog.processors.add_log_level,
        structlog.processors.TimeStamper(fmt="iso"),
        structlog.processors.format_exc_info,  # plain: a richer traceback would show variables
    ]
    renderer: Processor = (
        structlog.dev.ConsoleRenderer(
            colors=False, sort_keys=False, exception_formatter=structlog.dev.plain_traceback
        )
        if sys.stderr.isatty()
        else structlog.processors.JSONRenderer()
    )
    handler = logging.StreamHandler()
    handler.setFormatter(
        _Formatter(
            foreign_pre_chain=shared, processors=[_Formatter.remove_processors_meta, renderer]
        )
    )
    logging.basicConfig(handlers=[handler], level=logging.WARNING, force=True)
    logging.getLogger("heldout").setLevel(logging.INFO)
    logging.captureWarnings(True)
    structlog.configure(
        processors=[*shared, _Formatter.wrap_for_formatter],
        logger_factory=lambda *_: logging.getLogger("heldout"),
        wrapper_class=structlog.stdlib.BoundLogger,
        cache_logger_on_first_use=True,
    )
