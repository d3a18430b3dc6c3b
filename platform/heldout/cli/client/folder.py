"""A folder made by `heldout pull`."""

import hashlib
import json
import os
from dataclasses import dataclass
from pathlib import Path

from heldout.cli.client.api import Api
from heldout.cli.client.files import read_json, write_whole
from heldout.cli.client.logins import choose_access, site_url
from heldout.cli.client.output import Document
from heldout.errors import InvalidError

RECORD = ".heldout.json"
STATEMENT = "statement.md"
SOLUTION = "solution.py"
TRAINING_ROWS = "train.csv"


@dataclass(frozen=True)
class PulledFolder:
    path: Path
    url: str
    slug: str
    rules: Document  # the keys of challenge.toml that practice needs
    digests: dict[str, str]  # of the files, as `pull` wrote them

    @classmethod
    def at(cls, path: Path) -> "PulledFolder | None":
        if not os.path.isfile(path / RECORD):
            return None
        keys: dict[str, type] = {"url": str, "slug": str, "rules": dict, "digests": dict}
        record = read_json(path / RECORD, keys, "is damaged. Delete it and pull again.")
        url = site_url(record["url"])
        return cls(path, url, record["slug"], record["rules"], record["digests"])

    @classmethod
    def around(cls, path: Path = Path()) -> "PulledFolder | None":
        """The nearest one that is `path` or holds it."""
        parents = range(len(path.resolve().parts))
        places = (path.joinpath(*[os.pardir] * steps) for steps in parents)
        return next(filter(None, map(cls.at, places)), None)

    def save(self) -> None:
        record = {"url": self.url, "slug": self.slug, "rules": self.rules, "digests": self.digests}
        write_whole(self.path / RECORD, json.dumps(record, indent=2).encode())

    def is_as_pulled(self, name: str) -> bool:
        return file_digest(self.path / name) == self.digests.get(name)


def digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def file_digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def connect(folder: PulledFolder | None) -> Api:
    return Api(choose_access(folder.url if folder else None))


def slug_here(folder: PulledFolder | None, usage: str) -> str:
    if folder is None:
        raise InvalidError(f"This is not a pulled folder, so name the challenge: `{usage}`.")
    return folder.slug
