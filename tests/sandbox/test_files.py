"""Confined code reads libraries and nothing else, and changes no file."""

import os
import sys
from pathlib import Path

import pytest

from heldout_sandbox.confinement import landlock
from heldout_sandbox.supervisor import Sandbox
from sandbox.conftest import ABIS
from sandbox.snippets import ENTRIES, REFUSED, error_of, evaluate, number


def write(path, text="0.731"):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)
    return path


@pytest.fixture(scope="module")
def site_packages(tmp_path_factory):
    """Laid out as a wheel is, with an operator's data folder beside the packages."""
    folder = tmp_path_factory.mktemp("python") / "site-packages"
    write(folder / "library" / "__init__.py", "value = 7")
    write(folder / "library-1.5.dist-info" / "METADATA", "Name: library\nVersion: 1.5\n")
    write(folder / "product" / "__init__.py", "")
    write(folder / "product" / "challenges" / "hidden" / "test.csv")
    write(folder / "site" / "data" / "heldout.db")
    write(folder / "site" / "notes.txt")
    write(folder / "home" / "key")
    (folder / "shortcut").symlink_to(folder / "site" / "data")
    return folder


@pytest.fixture(scope="module", params=ABIS, ids="abi{}".format)
def installed(request, site_packages):
    hidden = [site_packages / "shortcut", site_packages / "site" / "made-later"]
    with pytest.MonkeyPatch.context() as patch:
        patch.syspath_prepend(site_packages)
        patch.setenv("HOME", str(site_packages / "home"))
        sandbox = Sandbox([ENTRIES, "product"], hidden=hidden, landlock_abi=request.param)
    with sandbox:
        yield sandbox


def test_cannot_read_a_file_or_list_a_folder_outside_the_libraries(capped, tmp_path):
    labels = write(tmp_path / "test.csv")
    assert error_of(capped, f"open({str(labels)!r})") == "EACCES"
    assert error_of(capped, f"os.listdir({str(tmp_path)!r})") == "EACCES"
    assert error_of(capped, f"open('/proc/self/root{labels}')") == "EACCES"
    upwards = f"{Path(os.__file__).parent}{'/..' * 30}{labels}"
    assert error_of(capped, f"open({upwards!r})") == "EACCES"


def test_cannot_read_the_checkout_although_it_is_on_the_import_path(capped):
    assert error_of(capped, f"open({__file__!r})") == "EACCES"


@pytest.mark.parametrize(
    "secret",
    [
        "product/challenges/hidden/test.csv",
        "site/data/heldout.db",
        "shortcut/heldout.db",
        "home/key",
    ],
)
def test_cannot_read_what_is_hidden_among_the_libraries(installed, site_packages, secret):
    path = site_packages / secret
    assert error_of(installed, f"open({str(path)!r})") == "EACCES"
    assert error_of(installed, f"os.listdir({str(path.parent)!r})") == "EACCES"


def test_cannot_read_a_hidden_folder_that_is_made_after_the_start(installed, site_packages):
    installed.wait_until_ready()
    late = write(site_packages / "site" / "made-later" / "test.csv")
    assert error_of(installed, f"open({str(late)!r})") == "EACCES"


def test_libraries_beside_a_hidden_folder_still_import(installed, site_packages):
    code = f"""
        import importlib.metadata
        importlib.invalidate_caches()
        import library
        notes = open({str(site_packages / "site" / "notes.txt")!r}).read()
        result = library.value, importlib.metadata.version("library"), notes
    """
    assert evaluate(installed, code) == (7, "1.5", "0.731")


def test_libraries_inside_a_hidden_folder_still_import():
    with Sandbox([ENTRIES], hidden=[Path(sys.base_prefix), Path(sys.prefix)]) as sandbox:
        assert evaluate(sandbox, "import colorsys, psutil; result = 1") == 1


CHANGES = [
    "open(file, 'w')",
    "open(file, 'a')",
    "open(file, 'r+')",
    "os.open(file, os.O_RDONLY | os.O_TRUNC)",
    "os.open(file, 3 | os.O_TRUNC)",
    "os.open(f'/proc/self/fd/{os.open(file, os.O_PATH)}', os.O_WRONLY)",
    "os.truncate(file, 0)",
    "os.open(new, os.O_RDONLY | os.O_CREAT)",
    "os.open(folder, os.O_WRONLY | os.O_TMPFILE)",
    "os.mkdir(new)",
    "os.mkfifo(new)",
    "os.symlink(file, new)",
    "os.link(file, new)",
    "os.rename(file, new)",
    "os.remove(file)",
    "os.chmod(file, 0o777)",
    "os.fchmod(os.open(file, 0), 0o777)",
    "os.chown(file, os.getuid(), os.getgid())",
    "os.utime(file, (0, 0))",
    "os.setxattr(file, 'user.note', b'1')",
    "fcntl.ioctl(os.open(file, 0), 0x40086602, bytes(8))",  # FS_IOC_SETFLAGS
    "fcntl.flock(os.open(file, 0), fcntl.LOCK_SH)",
    "fcntl.lockf(os.open(file, 0), fcntl.LOCK_SH)",
    "fcntl.fcntl(os.open(file, 0), fcntl.F_SETLEASE, fcntl.F_RDLCK)",
]


def test_cannot_write_rename_chmod_or_lock_even_a_file_that_it_can_read(installed, site_packages):
    file = site_packages / "library" / "__init__.py"
    before = file.stat()
    code = f"""
        import fcntl
        file, folder, new = {str(file)!r}, {str(file.parent)!r}, {str(file.parent / "new")!r}
        assert open(file).read()
        result = {{change: error_of(change, globals()) for change in {CHANGES!r}}}
    """
    errors = evaluate(installed, code)
    assert [change for change in CHANGES if errors[change] not in REFUSED] == []
    assert (file.read_text(), file.stat().st_ctime_ns) == ("value = 7", before.st_ctime_ns)
    assert os.listdir(file.parent) == ["__init__.py"]


def test_cannot_make_a_temporary_file(capped, tmp_path):
    assert error_of(capped, f"open({str(tmp_path / 'new')!r}, 'w')") == "EACCES"
    assert error_of(capped, "import tempfile; tempfile.mkstemp()") == "ENOENT"
    assert os.listdir(tmp_path) == []


def test_can_write_to_the_null_device(capped):
    assert error_of(capped, "open(os.devnull, 'w').write('x')") == "allowed"


def test_cannot_loosen_landlock(capped):
    assert error_of(capped, f"syscall({number('landlock_create_ruleset')}, 0, 0, 1)") == "EPERM"


@pytest.mark.parametrize("abi", ABIS)
def test_capping_the_abi_withholds_only_the_rights_of_that_version(abi, monkeypatch):
    asked = []
    monkeypatch.setattr(landlock, "syscall", lambda *call: asked.append(call) or os.dup(1))
    landlock.restrict(abi, [])
    files, network, scopes = memoryview(asked[0][1]).cast("Q")
    truncate, bind_tcp, signals = 1 << 14, 1, 2
    assert bool(files & truncate) == (abi >= 3)
    assert bool(network & bind_tcp) == (abi >= 4)
    assert bool(scopes & signals) == (abi >= 6)
