"""Hears PostgreSQL's notifications, across restarts of the database."""

import threading
from collections.abc import Callable, Mapping

import psycopg
import structlog
from psycopg import sql
from sqlalchemy import Engine

RECONNECT_SECONDS = 0.5
STOP_CHECK_SECONDS = 0.5

log = structlog.get_logger()


def listen(
    engine: Engine,
    channels: Mapping[str, Callable[[str], None]],
    on_connect: Callable[[], None],
    stopped: threading.Event,
) -> None:
    """Blocks until `stopped`. What was sent before `on_connect` is called has been missed."""
    _, options = engine.dialect.create_connect_args(engine.url)
    lost = False
    while not stopped.is_set():
        try:
            with psycopg.connect(**options, autocommit=True) as connection:
                for channel in channels:
                    connection.execute(sql.SQL("LISTEN {}").format(sql.Identifier(channel)))
                if lost:
                    log.info("the database is back")
                lost = False
                on_connect()
                while not stopped.is_set():
                    for notice in connection.notifies(timeout=STOP_CHECK_SECONDS):
                        channels[notice.channel](notice.payload)
        except psycopg.Error as error:
            if not lost and not stopped.is_set():
                log.warning("lost the database; will keep trying", cause=str(error))
            lost = True
            stopped.wait(RECONNECT_SECONDS)
