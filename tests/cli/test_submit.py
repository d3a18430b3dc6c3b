import codecs
import re

import pytest

from heldout.cli.client import source
from heldout.services import quota
from support.solutions import BELOW_TARGET, NOT_PYTHON, PASSING, RAISING, sleeping

SLUG = "noisy-quadratic"


def test_a_pass_exits_0_with_the_apis_fields(computer, learner):
    result = computer.json("submit", SLUG, computer.write("fit.py", PASSING))
    assert (result["verdict"], result["points"], result["attempts_left"]) == ("passed", 25, 49)
    assert result.items() >= learner.api(f"/submissions/{result['id']}").items()


def test_code_that_does_not_pass_exits_1(computer, learner):
    for code, words in [
        (BELOW_TARGET, "Below target"),
        (RAISING, "ValueError: no"),
        (NOT_PYTHON, "cost no attempt. 48 attempts left"),
    ]:
        assert words in computer.run("submit", SLUG, "-", typed=code, status=1).stdout


def test_attempts_left_and_their_reset_are_shown_in_local_time(start_site, computer):
    live = start_site(submissions_per_day=1)
    computer.use(live.url, live.user().token)
    shown = computer.run("submit", SLUG, "-", typed=PASSING, TZ="JST-9").stdout
    assert "Passed, +25 points" in shown
    assert re.search(r"0 attempts left; they reset at \S+ 09:00 JST", shown)
    assert "They reset" in computer.json("submit", SLUG, "-", typed=PASSING, status=2)["error"]


def test_a_slow_result_is_waited_for(computer, learner):
    assert computer.json("submit", SLUG, "-", typed=sleeping(1.5))["verdict"] == "passed"


def test_a_pulled_folder_needs_no_arguments_from_inside_or_beside_it(computer, learner):
    computer.run("pull", SLUG)
    computer.write(f"{SLUG}/solution.py", PASSING)
    computer.run("submit", SLUG)
    computer.run("submit", f"{SLUG}/solution.py")
    computer.cwd /= f"{SLUG}/notes"
    computer.cwd.mkdir()
    computer.run("submit")
    computer.run("submit", computer.write("line.py", BELOW_TARGET), status=1)


def test_files_as_people_save_them_send_the_same_code(computer, learner):
    code = f"# coding: {{}}\nNAME = 'café'\n{PASSING}"
    for encoding, content in [
        ("utf-8", codecs.BOM_UTF8 + code.format("utf-8").replace("\n", "\r\n").encode()),
        ("cp1252", code.format("cp1252").encode("cp1252")),
    ]:
        number = computer.json("submit", SLUG, computer.write("my fit é.py", content))["id"]
        assert computer.run("history", "--code", str(number)).stdout == code.format(encoding)


@pytest.mark.parametrize(
    ("words", "content", "cause"),
    [
        ((SLUG, "fit.py"), PASSING.encode("utf-16"), "Save it as UTF-8"),
        ((SLUG, "fit.py"), f"{PASSING}# café".encode("cp1252"), "Save it as UTF-8"),
        ((SLUG, "fit.py"), b"#" * 300_000, "256 KB"),
        ((SLUG, "absent.py"), b"", "no file absent.py"),
        ((SLUG, "."), b"", "directory"),
        (("fit.py", SLUG), b"", f"heldout submit {SLUG} fit.py"),
        (("fit.py",), b"", "not a pulled folder"),
        ((SLUG,), b"", f"heldout pull {SLUG}"),
        ((), b"", "heldout submit SLUG FILE"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_bad_input_is_one_line_before_any_site_is_needed(computer, words, content, cause):
    computer.write("fit.py", content)
    assert cause in computer.refusal("submit", *words)


def test_the_size_limit_is_the_servers():
    assert source.MAX_CODE_BYTES == quota.MAX_CODE_BYTES


def test_a_mistyped_slug_gets_a_suggestion(computer, learner):
    line = computer.refusal("submit", "Noisy quadratic", "-", typed=PASSING)
    assert f"Did you mean {SLUG}?" in line


def test_a_usage_mistake_is_json_too(computer):
    assert "--quick" in computer.json("submit", "--quick", status=2)["error"]
