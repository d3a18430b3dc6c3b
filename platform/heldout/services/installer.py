"""This Heldout as a wheel, so that learners install the version that their site runs."""

import base64
import hashlib
import io
import zipfile
from collections.abc import Iterator
from functools import cache
from importlib.metadata import distribution, version
from pathlib import Path

import heldout
import heldout_sandbox
from heldout.paths import BUNDLED_CHALLENGES, TEMPLATES

_NAME = f"heldout-{version('heldout')}"
WHEEL_FILE = f"{_NAME}-py3-none-any.whl"


@cache
def wheel() -> bytes:
    files = dict(_contents())
    record = f"{_NAME}.dist-info/RECORD"
    lines = [f"{name},sha256={_digest(content)},{len(content)}" for name, content in files.items()]
    files[record] = "\n".join([*lines, f"{record},,"]).encode()
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return stream.getvalue()


def _contents() -> Iterator[tuple[str, bytes]]:
    """No challenges: they hold hidden rows and solutions."""
    for package in (heldout, heldout_sandbox):
        folder = Path(package.__path__[0]).resolve()
        for path in sorted(folder.rglob("*.py")):
            if BUNDLED_CHALLENGES not in path.parents:
                yield path.relative_to(folder.parent).as_posix(), path.read_bytes()
    for path in sorted([*TEMPLATES.rglob("*.html"), *TEMPLATES.glob("static/*/*")]):
        yield f"heldout/{path.relative_to(TEMPLATES.parent).as_posix()}", path.read_bytes()
    for name in ("METADATA", "WHEEL", "entry_points.txt", "licenses/LICENSE"):
        if text := distribution("heldout").read_text(name):
            yield f"{_NAME}.dist-info/{name}", text.encode()


def _digest(content: bytes) -> str:
    return base64.urlsafe_b64encode(hashlib.sha256(content).digest()).decode().rstrip("=")
