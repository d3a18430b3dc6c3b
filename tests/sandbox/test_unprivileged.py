"""The guarantees hold for an ordinary user as they do for root."""

import importlib.util
import os
import shutil
import subprocess
import sys
import sysconfig
import tempfile
from pathlib import Path

GUARANTEES = ["test_files", "test_isolation", "test_limits", "test_lifecycle", "test_jobs"]
PACKAGES = "heldout_sandbox pyseccomp psutil pytest _pytest py pluggy iniconfig packaging pygments"
NOBODY = 65534


def copy_python(prefix):
    """Python may be in root's home, which nobody else can enter."""
    base, stdlib = Path(sys.base_prefix), Path(sysconfig.get_path("stdlib"))
    unneeded = shutil.ignore_patterns("test", "site-packages", "config-*", "idlelib", "*.opt-*")
    shutil.copytree(stdlib, prefix / stdlib.relative_to(base), ignore=unneeded)
    for library in base.glob("lib/libpython*.so*"):
        shutil.copy(library, prefix / "lib")
    (prefix / "bin").mkdir()
    python = shutil.copy(Path(sys.executable).resolve(), prefix / "bin")

    packages = prefix / "site-packages"
    packages.mkdir()
    for name in PACKAGES.split():
        origin = Path(importlib.util.find_spec(name).origin)
        if origin.name == "__init__.py":
            shutil.copytree(origin.parent, packages / name)
        else:
            shutil.copy(origin, packages)
    return python


def test_every_guarantee_holds_without_privileges():
    as_nobody = {"user": NOBODY, "group": NOBODY, "extra_groups": []} if os.getuid() == 0 else {}
    with tempfile.TemporaryDirectory() as folder:
        root = Path(folder)
        python = copy_python(root / "python")
        shutil.copytree(Path(__file__).parent, root / "tests" / "sandbox")
        (root / "pytest.ini").write_text("[pytest]\naddopts = --import-mode=importlib\n")
        (root / "home").mkdir()
        for path in (root, *root.rglob("*")) if as_nobody else ():
            os.chown(path, NOBODY, NOBODY)
        suite = subprocess.run(
            [python, "-m", "pytest", "-q", *(f"sandbox/{name}.py" for name in GUARANTEES)],
            cwd=root / "tests",
            env={
                "HOME": str(root / "home"),
                "TMPDIR": str(root / "home"),
                "PYTHONPATH": str(root / "python" / "site-packages"),
                "LD_LIBRARY_PATH": str(root / "python" / "lib"),
            },
            capture_output=True,
            text=True,
            **as_nobody,
        )
    assert suite.returncode == 0, suite.stdout + suite.stderr
