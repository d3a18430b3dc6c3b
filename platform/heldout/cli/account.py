"""`heldout login` and `heldout logout`."""

import os
import sys
from contextlib import suppress

import click

from heldout.cli.client.api import Api
from heldout.cli.client.logins import (
    Access,
    Logins,
    checked_token,
    choose_access,
    is_on_this_machine,
    site_url,
)
from heldout.cli.client.output import Document, json_option, note, print_json, say
from heldout.errors import HeldoutError, InvalidError, NotSignedInError


@click.command()
@click.argument("url", required=False)
@click.option("--user", metavar="NAME", help="Your name on the site.")
@click.option("--token", help="Use an API token, not a password. With -, it is asked for.")
@json_option
def login(url: str | None, user: str | None, token: str | None, as_json: bool) -> None:
    """Log in to a site, and make it the default one.

    A token is stored, never the password. Without a terminal, answers are read from standard
    input, one a line.

    \b
    Examples:
      heldout login https://heldout.example.edu
      heldout login https://heldout.example.edu --token -
      heldout login https://heldout.example.edu --user learner < password.txt
    """
    if user is not None and token is not None:
        raise InvalidError("Give --user or --token, not both: a token knows its user.")
    url = _site(url)
    if url.startswith("http:") and not is_on_this_machine(url):
        note(f"{url} is not encrypted: others on the network can read what you send.")
    logins = Logins()
    earlier = logins.find(url)
    made = _by_password(url, user) if token is None else _by_token(url, token)
    logins.remember(url, made)
    if earlier and earlier["token"] != made["token"]:
        _revoke(url, earlier)
    if os.environ.get("HELDOUT_TOKEN") or choose_access().url != url:
        note("HELDOUT_URL and HELDOUT_TOKEN come before this login while they are set.")
    if as_json:
        print_json({"url": url, "user": made["user"]})
    else:
        say(f"Logged in to {url} as {made['user']}. `heldout list` shows the challenges.")


@click.command()
@click.argument("url", required=False)
@json_option
def logout(url: str | None, as_json: bool) -> None:
    """Forget the stored login to a site.

    A token that `login` made from your password is also revoked.
    """
    url, logins = _site(url), Logins()
    if (stored := logins.find(url)) is None:
        raise NotSignedInError(f"No login to {url} is stored.")
    logins.forget(url)
    revoked = _revoke(url, stored)
    if as_json:
        print_json({"url": url, "user": stored["user"], "revoked": revoked})
    else:
        rest = "" if revoked else " The token works until you revoke it on your profile page."
        say(f"Logged {stored['user']} out of {url}.{rest}")


def _site(url: str | None) -> str:
    """Never a pulled folder's: a folder may be someone else's, and a password is about to go."""
    return choose_access().url if url is None else site_url(url)


def _by_password(url: str, user: str | None) -> Document:
    api = Api(Access(url))
    with suppress(NotSignedInError):
        api.get("/me")  # a wrong address shows before the password is typed
    name = user or _ask(f"Name on {url}", "--user NAME")
    password = _ask("Password", "the password on standard input, or --token", hidden=True)
    made = api.call("POST", "/login", json={"name": name, "password": password})
    return {"user": made["user"], "token": checked_token(made["token"]), "own_token": True}


def _by_token(url: str, token: str) -> Document:
    if token == "-":
        token = _ask("Token", "the token on standard input", hidden=True)
    token = checked_token(token)
    return {"user": Api(Access(url, token)).get("/me")["name"], "token": token, "own_token": False}


def _ask(question: str, otherwise: str, *, hidden: bool = False) -> str:
    if sys.stdin.isatty():
        return str(click.prompt(question, hide_input=hidden, err=True))
    line = sys.stdin.buffer.readline().decode("utf-8-sig", "replace")
    if not (answer := line.rstrip("\r\n")):
        raise InvalidError(f"There is no terminal to ask in. Give {otherwise}.")
    return answer


def _revoke(url: str, stored: Document) -> bool:
    """A token that the user brought may be in use elsewhere, so it is left alone."""
    if not stored["own_token"]:
        return False
    try:
        Api(Access(url, stored["token"])).call("DELETE", "/login")
    except HeldoutError as error:
        return isinstance(error, NotSignedInError)  # revoked already
    return True
