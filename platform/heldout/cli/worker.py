"""`heldout worker`."""

import signal

import click

from heldout.authoring.sandbox import launch_sandbox, require_linux
from heldout.cli.daemon import exit_on_signals
from heldout.errors import InvalidError, UnavailableError


@click.command()
@click.option(
    "--metrics-port",
    type=click.IntRange(1, 65535),
    help="Serve this worker's Prometheus metrics on this port of HELDOUT_HOST.",
)
def worker(metrics_port: int | None) -> None:
    """Grade for the site whose database HELDOUT_DATABASE_URL names."""
    require_linux()
    exit_on_signals()
    from heldout.logs import configure_logs
    from heldout.settings import read_settings

    settings = read_settings()
    if settings.database_url is None:
        raise InvalidError(
            "A worker needs HELDOUT_DATABASE_URL, the site's PostgreSQL database. "
            "On SQLite, `heldout serve` does all the grading."
        )
    configure_logs()
    if metrics_port:
        _serve_metrics(settings.host, metrics_port)
    with launch_sandbox(settings) as sandbox:
        from heldout.services.running import working

        with working(settings, sandbox):
            click.echo(f"Heldout is grading on {sandbox.cores} core{'s' * (sandbox.cores > 1)}")
            while True:
                signal.pause()


def _serve_metrics(host: str, port: int) -> None:
    from prometheus_client import start_http_server

    try:
        start_http_server(port, host)
    except OSError as error:
        raise UnavailableError(
            f"Cannot listen on {host} port {port}: {error.strerror}. Change --metrics-port."
        ) from error
