import io
import os
import stat
import zipfile
from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from heldout.authoring import archive
from heldout.authoring.archive import pack_folder, unpack_zip
from heldout.errors import ConflictError, HeldoutError, InvalidError, TooLargeError
from support.drafts import write_draft

FILES = {"challenge.toml": b"title = 'x'", "hidden/test.csv": b"x,y\n" * 50}


def zipped(files, method=zipfile.ZIP_DEFLATED):
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w", method) as opened:
        for name, content in files.items():
            opened.writestr(name, content)
    return stream.getvalue()


def files_in(folder):
    paths = [path for path in folder.rglob("*") if path.is_file()]
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in paths}


def link():
    member = zipfile.ZipInfo("train.csv")
    member.external_attr = (stat.S_IFLNK | 0o777) << 16
    return member


def test_a_packed_folder_unpacks_the_same_without_its_litter(tmp_path):
    folder = write_draft(tmp_path)
    os.utime(folder / "train.csv", (0, 0))  # older than a zip can say
    expected = files_in(folder)
    (folder / ".env").write_text("private")
    assert files_in(unpack_zip(pack_folder(folder), tmp_path / "into", "copy")) == expected


def test_packing_refuses_a_link_and_a_folder_that_is_no_challenge(tmp_path):
    folder = write_draft(tmp_path)
    (folder / "more.csv").symlink_to(folder / "train.csv")
    with pytest.raises(InvalidError, match="is a link"):
        pack_folder(folder)
    with pytest.raises(InvalidError, match="not a challenge folder"):
        pack_folder(tmp_path)


@pytest.mark.parametrize("wrapper", ["", "./", "My Challenge/", "outer/inner/"])
def test_a_wrapper_folder_and_finder_litter_change_nothing(tmp_path, wrapper):
    litter = [f"__MACOSX/{wrapper}._challenge.toml", ".DS_Store", f"{wrapper}hidden/.DS_Store"]
    files = {wrapper + name: content for name, content in FILES.items()}
    files |= dict.fromkeys([*litter, f"{wrapper}hidden/"], b"")
    assert files_in(unpack_zip(zipped(files), tmp_path, "copy")) == FILES


@pytest.mark.parametrize(
    ("name", "said"),
    [
        ("{root}/escaped", "absolute path"),
        ("C:/escaped", "absolute path"),
        ("../escaped", "`..`"),
        ("__MACOSX/../../escaped", "`..`"),
        ("hidden\\test.csv", "backslash"),
        ("a\nb", "control character"),
        ("x" * 300, "too long"),
        ("./challenge.toml", "twice"),
        ("hidden/test.csv/below", "clashes"),
        ("other/challenge.toml", "it holds 2"),
        (link(), "is a link"),
    ],
)
def test_an_unsafe_zip_is_refused_and_leaves_nothing(tmp_path, name, said):
    name = name.format(root=tmp_path) if isinstance(name, str) else name
    with pytest.raises(InvalidError, match=said):
        unpack_zip(zipped(FILES | {name: b"x"}), tmp_path / "into", "copy")
    assert files_in(tmp_path) == {}
    assert list((tmp_path / "into").iterdir()) == []


@pytest.mark.parametrize("name", ["", "..", "../up", "a/b", ".hidden"])
def test_the_folders_name_cannot_be_a_path(tmp_path, name):
    with pytest.raises(InvalidError, match="cannot name a folder"):
        unpack_zip(zipped(FILES), tmp_path / "into", name)


def test_an_existing_folder_is_never_overwritten(tmp_path):
    unpack_zip(zipped(FILES), tmp_path, "copy")
    with pytest.raises(ConflictError):
        unpack_zip(zipped(FILES), tmp_path, "copy")


@pytest.mark.parametrize("limit", ["MAX_ZIP_BYTES", "MAX_UNPACKED_BYTES", "MAX_FILES"])
def test_a_zip_past_a_limit_is_refused(tmp_path, monkeypatch, limit):
    monkeypatch.setattr(archive, limit, 1)
    with pytest.raises(TooLargeError):
        unpack_zip(zipped(FILES), tmp_path, "copy")


def test_a_zip_that_understates_a_size_is_refused(tmp_path):
    size = 1_234_567
    honest = zipped(FILES | {"train.csv": bytes(size)})
    lying = honest.replace(size.to_bytes(4, "little"), (10).to_bytes(4, "little"))
    with pytest.raises(InvalidError, match="damaged"):
        unpack_zip(lying, tmp_path, "copy")


def test_a_method_that_expands_without_bound_is_refused(tmp_path):
    with pytest.raises(InvalidError, match="Deflate"):
        unpack_zip(zipped(FILES, zipfile.ZIP_BZIP2), tmp_path, "copy")


@settings(max_examples=300, deadline=None, database=None)
@given(st.dictionaries(st.integers(0, len(zipped(FILES)) - 1), st.integers(0, 255), max_size=4))
def test_a_damaged_zip_is_refused_or_gives_intact_files(tmp_path_factory, damage):
    content = bytes(damage.get(at, byte) for at, byte in enumerate(zipped(FILES)))
    with suppress(HeldoutError):
        folder = unpack_zip(content, tmp_path_factory.mktemp("into"), "copy")
        assert set(files_in(folder).values()) <= set(FILES.values())
