"""The package as users install it, in a new environment outside the checkout."""

import io
import os
import re
import shutil
import subprocess
import sys
import sysconfig
import zipfile

import pytest

from support.places import ROOT
from support.postgresql import free_port
from support.processes import Daemon
from support.sites import Person
from support.solutions import PASSING

pytestmark = pytest.mark.timeout(900)

GUARANTEES = [f"tests/sandbox/test_{name}.py" for name in ("files", "isolation", "libraries")]


def run(*command, **options):
    done = subprocess.run(command, capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    """Built from a copy that holds only the files of a fresh clone."""
    source = tmp_path_factory.mktemp("source")
    listed = run("git", "ls-files", "-z", "--cached", "--others", "--exclude-standard", cwd=ROOT)
    for name in filter(lambda name: (ROOT / name).is_file(), listed.split("\0")):
        (source / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(ROOT / name, source / name)
    run(sys.executable, "-m", "build", "--wheel", "--no-isolation", cwd=source)
    return next((source / "dist").glob("*.whl"))


def install(wheel, folder):
    """It borrows this environment's libraries, which saves minutes, but not its Heldout."""
    run(sys.executable, "-m", "venv", "--without-pip", folder)
    python = folder / "bin" / "python"
    run(sys.executable, "-m", "pip", "--python", python, "install", "--no-deps", wheel)
    [packages] = folder.glob("lib/*/site-packages")
    (packages / "libraries.pth").write_text(sysconfig.get_path("purelib"))
    return folder


@pytest.fixture(scope="module")
def environment(wheel, tmp_path_factory):
    return install(wheel, tmp_path_factory.mktemp("venv"))


def offered_wheel(person):
    return re.search(r"pip install (\S+\.whl)", person.get("/cli").text)[1]


def test_a_learner_installs_the_command_from_the_site_and_submits(live, tmp_path):
    learner = live.user()
    heldout = install(offered_wheel(learner), tmp_path / "venv") / "bin" / "heldout"
    variables = {"HOME": str(tmp_path), "HELDOUT_URL": live.url, "HELDOUT_TOKEN": learner.token}
    run(heldout, "pull", "noisy-quadratic", env=variables, cwd=tmp_path)
    folder = tmp_path / "noisy-quadratic"
    (folder / "solution.py").write_text(PASSING)
    assert "meets the target" in run(heldout, "run", "--local", env=variables, cwd=folder)
    assert "+25 points" in run(heldout, "submit", env=variables, cwd=folder)


def test_the_wheel_holds_no_rows_of_other_peoples_data(wheel):
    names = zipfile.ZipFile(wheel).namelist()
    assert "heldout/challenges/noisy-quadratic/train.csv" in names
    assert not [name for name in names if re.search(r"(next-day|california).*\.csv", name)]


def test_an_installed_wheel_serves_grades_and_hides_its_own_challenges(environment, tmp_path):
    heldout, port = environment / "bin" / "heldout", free_port()
    variables = {"PATH": os.defpath, "HOME": str(tmp_path), "HELDOUT_DATA": str(tmp_path / "data")}
    token = run(heldout, "user", "add", "learner", env=variables).splitlines()[-1]
    server = Daemon([heldout, "serve", "--port", str(port)], variables, tmp_path / "server.log")
    try:
        server.start().ready()
        with Person(f"http://127.0.0.1:{port}", token=token) as learner:
            assert learner.submit(PASSING)["points"] == 25
            page = learner.get("/challenges/noisy-quadratic").text
            assets = re.findall(r'"(/static/[^"]+)"', page)
            assert len(assets) > 2 and all(learner.get(each).is_success for each in assets)
            [labels] = environment.glob(
                "lib/*/*/heldout/challenges/noisy-quadratic/hidden/test.csv"
            )
            attempt = learner.practise(f"print(open({str(labels)!r}).read())\n{PASSING}")
            assert (attempt["verdict"], attempt["stdout"]) == ("error", "")
            assert "PermissionError" in attempt["traceback"]
            offered = zipfile.ZipFile(io.BytesIO(learner.get(offered_wheel(learner)).content))
            assert not [name for name in offered.namelist() if "heldout/challenges/" in name]
    finally:
        server.stop()


def test_the_sandboxs_guarantees_hold_from_an_installed_wheel(environment):
    python = environment / "bin" / "python"
    assert str(environment) in run(python, "-c", "import heldout_sandbox as it; print(it.__file__)")
    run(python, "-m", "pytest", "-q", "-p", "no:cacheprovider", *GUARANTEES, cwd=ROOT)
