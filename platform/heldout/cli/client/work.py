"""Sends code to a site and waits for the result."""

import os
from contextlib import suppress

from heldout.cli.client.api import Api, LostContactError, challenge_path
from heldout.cli.client.files import config_folder, write_private
from heldout.cli.client.folder import digest
from heldout.cli.client.output import Document, progress
from heldout.errors import HeldoutError, UnavailableError

FIRST_WAIT_SECONDS = 1  # most results come within it, and need no spinner
WAIT_SECONDS = 4
ALLOWANCE_SECONDS = 5
_SAFE_TO_REPEAT = "The same command is safe to repeat: it will not submit twice."


def practise_on_site(api: Api, slug: str, code: str, *, folds: bool) -> Document:
    return _result(api, slug, "runs", {"code": code, "folds": folds}, {})


def submit_once(api: Api, slug: str, code: str) -> Document:
    """A request key marks every try as the same submission, and outlives a try that fails."""
    name = "unanswered-" + digest(repr((api.url, api.access.token, slug, code)).encode())[:32]
    key = _take_kept_key(name) or os.urandom(16).hex()
    try:
        return _result(api, slug, "submissions", {"code": code}, {"idempotency-key": key})
    except (UnavailableError, KeyboardInterrupt) as error:
        advice = _SAFE_TO_REPEAT
        try:
            write_private(name, key)
        except (HeldoutError, OSError):
            advice = "It may have arrived: look at `heldout history` before you submit again."
        if isinstance(error, LostContactError):
            raise LostContactError(f"{error} {advice}") from error
        error.add_note(advice)
        raise


def _take_kept_key(name: str) -> str | None:
    with suppress(OSError):
        path = config_folder() / name
        key = path.read_bytes().decode()
        path.unlink()
        return key
    return None


def _result(api: Api, slug: str, kind: str, body: Document, headers: dict[str, str]) -> Document:
    work: Document = api.call(
        "POST",
        f"{challenge_path(slug)}/{kind}",
        params={"wait": FIRST_WAIT_SECONDS},
        json=body,
        headers=headers,
        repeatable=True,
    )
    with progress() as show:
        while work["status"] != "done":
            show(f"Number {work['position']} in the queue" if work["position"] else "Running")
            work = api.get(f"/{kind}/{work['id']:d}", wait=WAIT_SECONDS)
    return work


def allowance(api: Api, slug: str) -> Document:
    """Attempts left, their reset and any deadline. A result is worth showing without them."""
    standing = {}
    with suppress(HeldoutError):
        standing = api.call("GET", f"{challenge_path(slug)}/progress", seconds=ALLOWANCE_SECONDS)
    keys = ("attempts_left", "attempts_reset_at", "deadline_notice")
    return {key: standing.get(key) for key in keys}
