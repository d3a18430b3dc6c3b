"""A challenge folder as a zip, for `challenge push` and uploads. Standard library only."""

import io
import re
import shutil
import stat
import struct
import tempfile
import zipfile
import zlib
from pathlib import Path, PurePosixPath

from heldout.errors import ConflictError, InvalidError, TooLargeError

MAX_ZIP_BYTES = 512 << 20
MAX_UNPACKED_BYTES = 2 << 30
MAX_FILES = 1000
CONFIG = "challenge.toml"

_LITTER = {"__MACOSX", "__pycache__", "Thumbs.db", "desktop.ini"}
_DAMAGE = (zipfile.BadZipFile, zlib.error, struct.error, EOFError, ValueError)
# Other methods expand a whole block at once, whatever size the zip declares.
_BOUNDED_METHODS = (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED)
_ENCRYPTED = 0x1
_ENTRY_MARK = b"PK\x01\x02"
_MAX_ENTRIES = 20 * MAX_FILES  # with litter, such as a .git folder


def pack_folder(folder: Path) -> bytes:
    """The folder as a zip, without hidden files and other litter."""
    if not (folder / CONFIG).is_file():
        raise InvalidError(f"{folder} is not a challenge folder: it has no {CONFIG}.")
    stream = io.BytesIO()
    try:
        files = _files_under(folder)
        _require_within_limits([path.stat().st_size for path in files])
        with zipfile.ZipFile(
            stream, "w", zipfile.ZIP_DEFLATED, compresslevel=1, strict_timestamps=False
        ) as archive:
            for path in files:
                archive.write(path, path.relative_to(folder).as_posix())
    except OSError as error:
        raise InvalidError(f"Cannot read {error.filename}: {error.strerror}.") from error
    _require_small_zip(stream.tell())
    return stream.getvalue()


def unpack_zip(content: bytes, into: Path, name: str) -> Path:
    """Make the new folder `into/name` from a zip, whole or not at all, and return it."""
    _require_small_zip(len(content))
    if not re.fullmatch(r"\w[\w.-]{0,99}", name):
        raise InvalidError(f"{name!r} cannot name a folder: use letters, digits and hyphens.")
    folder = into / name
    if folder.exists():
        raise ConflictError(f"There is already a folder named {name}.")
    # Opening a zip parses its every entry, which takes seconds when there are millions.
    if content.count(_ENTRY_MARK) > _MAX_ENTRIES:
        raise _too_many_files()
    into.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=into, prefix=".") as scratch:
        staged = Path(scratch, name)
        try:
            with zipfile.ZipFile(io.BytesIO(content)) as archive:
                for path, member in _members(archive).items():
                    _extract(archive, member, staged / path)
        except (*_DAMAGE, NotImplementedError) as error:
            raise InvalidError(f"This is not a zip file, or it is damaged: {error}.") from error
        staged.rename(folder)
    return folder


def _is_litter(name: str) -> bool:
    return name.startswith(".") or name in _LITTER


def _files_under(folder: Path) -> list[Path]:
    files = []
    for path in sorted(folder.iterdir()):
        if _is_litter(path.name):
            continue
        if path.is_symlink():
            raise InvalidError(f"{path} is a link. Put the file itself in the folder.")
        if path.is_dir():
            files += _files_under(path)
        elif path.is_file():
            files.append(path)
    return files


def _members(archive: zipfile.ZipFile) -> dict[PurePosixPath, zipfile.ZipInfo]:
    """The challenge's files, by their paths below the folder that holds challenge.toml."""
    members = {}
    for member in archive.infolist():
        path = _safe_path(member)
        if not path.parts or member.is_dir() or any(map(_is_litter, path.parts)):
            continue
        if path in members:
            raise InvalidError(f"The zip holds {member.filename!r} twice.")
        members[path] = member
    _require_within_limits([member.file_size for member in members.values()])
    roots = [path.parent for path in members if path.name == CONFIG]
    if len(roots) != 1:
        raise InvalidError(f"The zip must hold one {CONFIG}, and it holds {len(roots)}.")
    return {
        path.relative_to(roots[0]): member
        for path, member in members.items()
        if roots[0] in path.parents
    }


def _safe_path(member: zipfile.ZipInfo) -> PurePosixPath:
    name = member.orig_filename
    path = PurePosixPath(name)
    kind = stat.S_IFMT(member.external_attr >> 16)
    faults = {
        "has an absolute path": path.is_absolute() or re.match("[A-Za-z]:", name),
        "has a backslash in its path; `heldout challenge push` makes a portable zip": "\\" in name,
        "has `..` in its path": ".." in path.parts,
        "has a control character in its path": re.search("[\x00-\x0c\x0e-\x1f]", name),
        "has too long a path": len(name.encode()) > 255,
        "is a link or a special file": kind not in (0, stat.S_IFREG, stat.S_IFDIR),
        "needs a password": member.flag_bits & _ENCRYPTED,
        "is not compressed by Deflate": member.compress_type not in _BOUNDED_METHODS,
    }
    for fault, found in faults.items():
        if found:
            raise InvalidError(f"The zip is refused: {name[:255]!r} {fault}.")
    return path


def _extract(archive: zipfile.ZipFile, member: zipfile.ZipInfo, path: Path) -> None:
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        # zipfile stops at the declared size, so the limits hold for a zip that lies.
        with archive.open(member) as source, path.open("xb") as target:
            shutil.copyfileobj(source, target)
    except (FileExistsError, NotADirectoryError) as error:
        raise InvalidError(f"In the zip, {member.filename!r} clashes with another name.") from error


def _require_small_zip(size: int) -> None:
    if size > MAX_ZIP_BYTES:
        raise TooLargeError(f"The zip is larger than the limit of {MAX_ZIP_BYTES >> 20} MB.")


def _require_within_limits(sizes: list[int]) -> None:
    if len(sizes) > MAX_FILES:
        raise _too_many_files()
    if sum(sizes) > MAX_UNPACKED_BYTES:
        raise TooLargeError(f"The files add up to more than {MAX_UNPACKED_BYTES >> 30} GB.")


def _too_many_files() -> TooLargeError:
    return TooLargeError(f"A challenge may have at most {MAX_FILES:,} files.")
