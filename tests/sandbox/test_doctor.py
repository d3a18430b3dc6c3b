import json
import subprocess
import sys

from click.testing import CliRunner

from heldout.cli.main import main
from sandbox.snippets import start_python
from support.places import HELDOUT


def test_doctor_reports_what_the_host_offers():
    finished = subprocess.run([HELDOUT, "doctor", "--json"], capture_output=True, check=True)
    report = json.loads(finished.stdout)
    statuses = {check["name"]: check["status"] for check in report["checks"]}
    assert report["can_grade"] is True
    assert statuses["landlock"] == statuses["seccomp"] == statuses["self-test"] == "ok"


def test_doctor_names_every_missing_feature_at_once():
    doctor = start_python("""
        from pyseccomp import ALLOW, EQ, ERRNO, Arg, SyscallFilter
        from heldout.cli.main import main

        older_kernel = SyscallFilter(ALLOW)
        older_kernel.add_rule(ERRNO(38), "landlock_create_ruleset")
        older_kernel.add_rule(ERRNO(22), "prctl", Arg(0, EQ, 22))
        older_kernel.load()
        main(["doctor"])
    """)
    output, errors = doctor.communicate()
    missing = [line.split()[1] for line in output.splitlines() if line.startswith("missing")]
    assert (doctor.returncode, errors, missing) == (1, "", ["landlock", "seccomp"])
    assert output.endswith("This machine cannot grade.\n")


def test_doctor_says_that_grading_needs_linux(monkeypatch):
    monkeypatch.setattr(sys, "platform", "darwin")
    finished = CliRunner().invoke(main, ["doctor"])
    assert finished.exit_code == 1
    assert "needs Linux" in finished.output
