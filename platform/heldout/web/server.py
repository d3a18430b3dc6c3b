"""Serves a site over HTTP."""

import socket
from types import FrameType

import uvicorn

from heldout.services.site import Site
from heldout.web.app import create_app

SHUTDOWN_SECONDS = 5


class Server(uvicorn.Server):
    def __init__(self, site: Site) -> None:
        self._site = site
        super().__init__(
            uvicorn.Config(
                create_app(site),
                forwarded_allow_ips=site.settings.trusted_proxies,
                timeout_graceful_shutdown=SHUTDOWN_SECONDS,
                timeout_keep_alive=75,  # longer than proxies keep theirs
                log_config=None,
                access_log=False,  # one-time links are secrets, and they are in the path
                server_header=False,
                lifespan="off",
                ws="none",
            )
        )

    def handle_exit(self, sig: int, frame: FrameType | None) -> None:
        """Unlike uvicorn's, this does not raise the signal again once the server has stopped."""
        self.force_exit, self.should_exit = self.should_exit, True

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        self._site.database.news.close()
        await super().shutdown(sockets)
