"""What someone with the database itself may do to accounts, with no server running."""

from heldout.errors import NotFoundError
from heldout.records import accounts
from heldout.records.database import Database
from heldout.records.tables import CredentialKind, Role


def add_user(database: Database, name: str, role: Role) -> tuple[str, str]:
    """The secret of a link that sets the password, and an API token."""
    with database.write() as session:
        user = accounts.create_user(session, name, role)
        return (
            accounts.issue(session, CredentialKind.PASSWORD_LINK, user.id),
            accounts.issue(session, CredentialKind.TOKEN, user.id, "heldout user add"),
        )


def issue_password_link(database: Database, name: str) -> str:
    """Earlier links stop working."""
    with database.write() as session:
        user = accounts.find_user(session, name)
        if user is None:
            raise NotFoundError(f"There is no user {name}.")
        accounts.revoke_all(session, user.id, CredentialKind.PASSWORD_LINK)
        return accounts.issue(session, CredentialKind.PASSWORD_LINK, user.id)
