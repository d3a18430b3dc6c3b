"""Finds the file that a `[source]` names, and downloads it when asked to."""

import hashlib
import logging
import tarfile
import tempfile
from pathlib import Path
from urllib.parse import urlsplit

from heldout.catalog.config import Source
from heldout.errors import InvalidError, TooLargeError, UnavailableError

MAX_SOURCE_MB = 512
CONNECT_SECONDS = 3
READ_SECONDS = 30


def find_source(source: Source, data: Path, sources: Path | None, download: bool) -> bytes | None:
    """The verified file: from `sources`, else an earlier download, else a new one if allowed."""
    if sources is not None and (given := sources / source.file).is_file():
        _require_within_limit(source, given.stat().st_size)
        return _verified(given.read_bytes(), source, str(given))
    # The hash is in the name because two challenges may each call their file data.csv.
    kept = data / "sources" / f"{source.sha256[:16]}-{source.file}"
    if kept.is_file() and _sha256(content := kept.read_bytes()) == source.sha256:
        return content
    if not download:
        return None
    kept.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=kept.parent, prefix=".") as scratch:
        path = _download(source, Path(scratch))
        _require_within_limit(source, path.stat().st_size)
        content = _member(path, source) if source.archive_member else path.read_bytes()
        path.write_bytes(_verified(content, source, f"The file from {source.url}"))
        path.replace(kept)
    return content


def _download(source: Source, scratch: Path) -> Path:
    import pooch  # slow to import, and most calls download nothing

    pooch.get_logger().setLevel(logging.WARNING)
    expected = source.archive_sha256 if source.archive_member else source.sha256
    downloader = pooch.HTTPDownloader(timeout=(CONNECT_SECONDS, READ_SECONDS), chunk_size=1 << 16)
    try:
        return Path(pooch.retrieve(source.url, expected, "file", scratch, downloader=downloader))
    except OSError as error:  # which requests' errors are, too
        response = getattr(error, "response", None)
        cause = "the transfer failed" if response is None else f"HTTP {response.status_code}"
        raise UnavailableError(
            f"Cannot download {source.file} from {urlsplit(source.url).netloc} ({cause}). Try "
            "again when online, or put the file in a folder that HELDOUT_SOURCES names."
        ) from error
    except ValueError as error:
        raise _mismatch(f"The file from {source.url}") from error


def _member(archive: Path, source: Source) -> bytes:
    try:
        with tarfile.open(archive) as opened:
            member = opened.getmember(str(source.archive_member))
            _require_within_limit(source, member.size)
            if stream := opened.extractfile(member):
                return stream.read()
    except (tarfile.TarError, KeyError, EOFError):
        pass
    raise InvalidError(f"{source.url} is not a tar archive that holds {source.archive_member}.")


def _sha256(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def _verified(content: bytes, source: Source, described: str) -> bytes:
    if _sha256(content) != source.sha256:
        raise _mismatch(described)
    return content


def _mismatch(described: str) -> InvalidError:
    return InvalidError(f"{described} is not the one that challenge.toml names: SHA-256 differs.")


def _require_within_limit(source: Source, size: int) -> None:
    if size > MAX_SOURCE_MB << 20:
        raise TooLargeError(f"{source.file} is larger than the limit of {MAX_SOURCE_MB} MB.")
