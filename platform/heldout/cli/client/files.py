"""The client's own files."""

import json
import os
from pathlib import Path

import click

from heldout.cli.client.output import Document
from heldout.errors import InvalidError

OWNER_ONLY = 0o600


def config_folder() -> Path:
    return Path(click.get_app_dir("heldout", roaming=False))


def read_json(path: Path, keys: dict[str, type], remedy: str) -> Document:
    """The object in the file, which must have these keys with these types."""
    try:
        document: Document = json.loads(path.read_bytes())
        if all(isinstance(document[key], kind) for key, kind in keys.items()):
            return document
    except (ValueError, KeyError, TypeError, RecursionError):
        pass
    raise InvalidError(f"{path} {remedy}")


def write_whole(path: Path, content: bytes, mode: int = 0o666) -> None:
    """The file is replaced at once or not at all, and a link in its place is not followed."""
    draft = path.with_name(f".{path.name}.{os.urandom(4).hex()}")
    try:
        with open(draft, "xb", opener=lambda name, flags: os.open(name, flags, mode)) as file:
            file.write(content)
        draft.replace(path)
    except OSError as error:
        raise InvalidError(f"Cannot write {path}: {error.strerror}.") from error
    finally:
        draft.unlink(missing_ok=True)


def write_private(name: str, content: str) -> None:
    """Into the config folder, for this user's eyes only."""
    config_folder().mkdir(mode=0o700, parents=True, exist_ok=True)
    write_whole(config_folder() / name, content.encode(), OWNER_ONLY)
