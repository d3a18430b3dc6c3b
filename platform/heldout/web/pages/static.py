"""Scripts, styles and fonts: compressed once, and cached by browsers until they change."""

import gzip
import hashlib
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

from fastapi import APIRouter, Request, Response

from heldout.errors import NotFoundError
from heldout.paths import TEMPLATES

STATIC = TEMPLATES / "static"
MEDIA_TYPES = {
    ".css": "text/css",
    ".js": "text/javascript",
    ".svg": "image/svg+xml",
    ".woff2": "font/woff2",
}
# Safe because every address holds a hash: esbuild's in the name, or `static_url`'s after it.
HEADERS = {"cache-control": "public, max-age=31536000, immutable", "vary": "accept-encoding"}

router = APIRouter()


@dataclass(frozen=True)
class _Asset:
    plain: bytes
    gzipped: bytes
    digest: str


@lru_cache(maxsize=128)
def _read(path: Path, modified: int) -> _Asset:
    content = path.read_bytes()
    return _Asset(content, gzip.compress(content), hashlib.sha256(content).hexdigest()[:12])


def _asset(path: Path) -> _Asset:
    return _read(path, path.stat().st_mtime_ns)


def static_url(name: str) -> str:
    return f"/static/{name}?v={_asset(STATIC / name).digest}"


@router.get("/static/{folder}/{name}")
def static_file(request: Request, folder: str, name: str) -> Response:
    path = STATIC / folder / name
    if path not in STATIC.glob("*/*"):
        raise NotFoundError("There is no such file.")
    asset, media_type = _asset(path), MEDIA_TYPES[path.suffix]
    if "gzip" not in request.headers.get("accept-encoding", ""):
        return Response(asset.plain, 200, HEADERS, media_type)
    return Response(asset.gzipped, 200, HEADERS | {"content-encoding": "gzip"}, media_type)
