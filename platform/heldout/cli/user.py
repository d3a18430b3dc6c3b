"""`heldout user`: accounts, from the server's own machine."""

from contextlib import closing
from pathlib import Path

import click

from heldout.cli.options import data_option


@click.group()
def user() -> None:
    """Manage accounts on the server's machine."""


@user.command()
@click.argument("name")
@click.option("--instructor", is_flag=True, help="Give the account the instructor's role.")
@data_option
def add(name: str, instructor: bool, data: Path | None) -> None:
    """Create an account. The last line printed is its API token."""
    from heldout.records.database import open_database
    from heldout.records.tables import Role
    from heldout.services.operator import add_user
    from heldout.settings import read_settings

    settings = read_settings(data=data)
    role = Role.INSTRUCTOR if instructor else Role.LEARNER
    with closing(open_database(settings)) as database:
        link, token = add_user(database, name, role)
    click.echo(f"Added the {role} {name}. This one-time link sets a password:")
    click.echo(f"  {settings.url}/password/{link}\nAPI token:\n{token}")


@user.command()
@click.argument("name")
@data_option
def reset(name: str, data: Path | None) -> None:
    """Print a one-time link that sets a new password."""
    from heldout.records.database import open_database
    from heldout.services.operator import issue_password_link
    from heldout.settings import read_settings

    settings = read_settings(data=data)
    with closing(open_database(settings)) as database:
        click.echo(f"{settings.url}/password/{issue_password_link(database, name)}")
