import subprocess
from pathlib import Path

import pytest

from support.courses import Calendar, Class, write_exam
from support.places import HELDOUT
from support.solutions import PASSING

LEFT_OUT = (
    "DELETE /api/v1/login",  # these two would revoke the token in use
    "DELETE /api/v1/tokens/{token_id}",
    "PUT /api/v1/challenges/{slug}",  # Schemathesis cannot write a zip
)


@pytest.mark.both_databases
@pytest.mark.timeout(900)
def test_schemathesis_finds_no_server_error(tmp_path, start_site, monkeypatch):
    Calendar(monkeypatch).at("2027-03-05T12:00:00")
    write_exam(tmp_path / "challenges" / "exam")
    live = start_site()
    teacher = live.instructor()
    Class(live, teacher).assign()
    teacher.submit(PASSING)
    # Mostly real names, so that requests get past "not found".
    (tmp_path / "schemathesis.toml").write_text(
        '[dictionaries.slugs]\nvalues = ["noisy-quadratic", "exam"]\n'
        "[dictionaries.ids]\nvalues = [1]\n"
        '[parameters]\n"path.slug" = { dictionary = "slugs", probability = 0.7 }\n'
        + "".join(
            f'"path.{name}" = {{ dictionary = "ids", probability = 0.7 }}\n'
            for name in ("number", "course_id", "assignment_id")
        )
    )
    options = {
        "--header": f"Authorization: Bearer {teacher.token}",
        "--checks": "not_a_server_error",
        "--phases": "coverage,fuzzing",
        "--max-examples": "15",
        "--seed": "1",
        "--exclude-path-regex": "/events$",  # streams never end
    }
    command = [Path(HELDOUT).with_name("schemathesis"), "run", f"{live.url}/openapi.json"]
    command += [word for option in options.items() for word in option]
    for name in LEFT_OUT:
        command += ["--exclude-name", name]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    assert teacher.api("/me")["name"] == "teacher"
