"""Which site a command talks to, and which token may go there."""

import json
import os
import re
from dataclasses import dataclass
from urllib.parse import urlsplit

from heldout.cli.client.files import config_folder, read_json, write_private
from heldout.cli.client.output import Document
from heldout.errors import InvalidError, NotSignedInError
from heldout.protocol import is_loopback

LOGINS_FILE = "logins.json"
_DEFAULT_PORTS = {"http": 80, "https": 443}


@dataclass(frozen=True)
class Access:
    url: str
    token: str | None = None
    from_environment: bool = False  # the token is HELDOUT_TOKEN

    @property
    def remedy(self) -> str:
        """For when the site does not accept the token."""
        if self.from_environment:
            return f"Set HELDOUT_TOKEN to a token from {self.url}, or unset it and log in."
        return f"Run `heldout login {self.url}`."


class Logins:
    """The stored tokens, by site. The site of the latest login is the default one."""

    def __init__(self) -> None:
        self._sites: dict[str, Document] = {}
        if os.path.exists(path := config_folder() / LOGINS_FILE):
            remedy = "is damaged. Delete it and run `heldout login` again."
            self._sites = read_json(path, {"sites": dict}, remedy)["sites"]

    @property
    def latest(self) -> str | None:
        return next(reversed(self._sites), None)

    def find(self, url: str) -> Document | None:
        return self._sites.get(url)

    def remember(self, url: str, login: Document) -> None:
        self._sites.pop(url, None)
        self._sites[url] = login
        self._save()

    def forget(self, url: str) -> None:
        del self._sites[url]
        self._save()

    def _save(self) -> None:
        write_private(LOGINS_FILE, json.dumps({"sites": self._sites}, indent=2))


def choose_access(folder_url: str | None = None) -> Access:
    """The site is HELDOUT_URL, else the pulled folder's, else that of the latest login."""
    stated = site_url(text) if (text := os.environ.get("HELDOUT_URL")) else None
    token = checked_token(text) if (text := os.environ.get("HELDOUT_TOKEN")) else None
    if stated and token:
        return Access(stated, token, from_environment=True)
    logins = Logins()
    url = stated or folder_url or logins.latest
    if url is None:
        raise NotSignedInError("No site is chosen. Run `heldout login URL`, or set HELDOUT_URL.")
    # A folder may be someone else's, so its address alone never draws HELDOUT_TOKEN.
    if token and url == logins.latest:
        return Access(url, token, from_environment=True)
    login = logins.find(url)
    return Access(url, login["token"] if login else None)


def site_url(text: str) -> str:
    """One spelling for each site, from its name or the address of any of its pages."""
    text = text.strip()
    try:
        parts = urlsplit(text if "://" in text else f"//{text}")
        host, port = (parts.hostname or "").encode("idna").decode(), parts.port
    except ValueError:
        raise _not_a_site(text) from None
    scheme = parts.scheme or ("http" if is_loopback(host) else "https")
    if scheme not in _DEFAULT_PORTS or not re.fullmatch(r"[\w.:-]+", host):
        raise _not_a_site(text)
    if parts.username is not None:
        raise InvalidError("A site's address must not hold a name or a password.")
    host = f"[{host}]" if ":" in host else host
    return f"{scheme}://{host}" + ("" if port in (None, _DEFAULT_PORTS[scheme]) else f":{port}")


def _not_a_site(text: str) -> InvalidError:
    return InvalidError(f"{text!r} is not a site's address, such as https://heldout.example.edu.")


def is_on_this_machine(url: str) -> bool:
    return is_loopback(urlsplit(url).hostname or "")


def checked_token(text: str) -> str:
    if not re.fullmatch("[!-~]+", token := text.strip()):
        raise InvalidError("That is not an API token: one has no spaces or accents. Copy it again.")
    return token
