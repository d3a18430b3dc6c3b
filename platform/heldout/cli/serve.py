"""`heldout serve`."""

import gc
import socket
from pathlib import Path
from typing import TYPE_CHECKING

import click

from heldout.authoring.sandbox import launch_sandbox, require_linux
from heldout.cli.daemon import exit_on_signals
from heldout.cli.options import data_option
from heldout.errors import InvalidError, UnavailableError
from heldout.protocol import is_loopback

if TYPE_CHECKING:
    from heldout.services.site import Site
    from heldout.settings import Settings

BACKLOG = 4096
OPEN_FILES = 65_536


@click.command()
@click.option("--host", help="The address to listen on.  [default: 127.0.0.1]")
@click.option("--port", type=click.IntRange(0, 65535), help="0 picks a free one.  [default: 8000]")
@data_option
@click.option(
    "--challenges",
    type=click.Path(path_type=Path),
    multiple=True,
    metavar="DIR",
    help="A directory of challenge folders to serve beside the bundled ones. May be repeated.",
)
def serve(
    host: str | None, port: int | None, data: Path | None, challenges: tuple[Path, ...]
) -> None:
    """Serve the site and grade submissions."""
    require_linux()
    exit_on_signals()
    from heldout.settings import read_settings

    settings = read_settings(host=host, port=port, data=data, challenges=challenges)
    _require_challenge_directories(settings)
    with _bind(settings) as listener, launch_sandbox(settings) as sandbox:
        # These take a second to import, which the sandbox spends warming up.
        from heldout.logs import configure_logs
        from heldout.services.running import running
        from heldout.services.site import open_site
        from heldout.web.server import Server

        configure_logs()
        _allow_many_connections()
        with open_site(settings, sandbox) as site:
            server = Server(site)
            with running(site):
                _greet(site, listener.getsockname()[1])
                gc.freeze()  # or a full collection stops every request for 0.1 s
                server.run([listener])


def _require_challenge_directories(settings: "Settings") -> None:
    for directory in settings.challenges:
        if not directory.is_dir():
            raise InvalidError(f"--challenges {directory}: there is no such directory.")
        if (directory / "challenge.toml").exists():
            raise InvalidError(
                f"--challenges {directory} is one challenge. Name the directory above it."
            )


def _bind(settings: "Settings") -> socket.socket:
    """Before the slow part of starting, so that a port in use is reported at once."""
    try:
        family, _, _, _, address = socket.getaddrinfo(
            settings.host, settings.port, type=socket.SOCK_STREAM
        )[0]
        return socket.create_server(address[:2], family=family, backlog=BACKLOG)
    except (OSError, UnicodeError) as error:
        cause = (getattr(error, "strerror", None) or str(error)).split(" (while")[0]
        raise UnavailableError(
            f"Cannot listen on {settings.host} port {settings.port}: {cause}. "
            "Choose another with --port or --host."
        ) from error


def _allow_many_connections() -> None:
    """The usual limit of 1,024 open files is less than one class that waits for results."""
    import resource  # not on Windows, where this module is imported for `--help`

    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, min(hard, OPEN_FILES)), hard))


def _greet(site: "Site", port: int) -> None:
    from heldout.services.signup import issue_setup_link, signup_policy

    settings = site.settings
    url = settings.model_copy(update={"port": port}).url
    lines = [f"Heldout is serving {url}"]
    if secret := issue_setup_link(site):
        lines += [
            "Create the instructor's account with this one-time link:",
            f"  {url}/setup/{secret}",
        ]
    local = is_loopback(settings.host) and not settings.public_url
    if signup_policy(site, local=local) == "code":
        lines.append(f"Sign-up needs the join code, which an instructor finds at {url}/teach")
    click.echo("\n".join(lines))
