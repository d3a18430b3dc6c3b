"""What the commands import, and what they do to a terminal."""

import json
import os
import pty
import re
import subprocess
from contextlib import suppress

import click
import pytest

from heldout.cli.main import main
from support.places import HELDOUT, ROOT
from support.solutions import PASSING, sleeping

SLUG = "noisy-quadratic"
HOSTILE = "\x1b]0;title\x07\x9b2J\u202e[/bold][link=x]:smile:"
HEAVY = {"numpy", "pandas", "sklearn", "pydantic", "fastapi", "sqlalchemy", "matplotlib"}
LINUX_ONLY = r"pyseccomp|uvloop|heldout_sandbox\.(?!job$|inputs$).*"
CLIENT_COMMANDS = (
    *("login", "logout", "list", "show", "pull", "run", "submit", "history", "leaderboard"),
    *("completion", "challenge push", "challenge rejudge"),
)


def imports(computer, *words, **options):
    done = computer.run(*words, PYTHONVERBOSE="1", **options)
    return set(re.findall(r"^import '([\w.]+)'", done.stderr, re.MULTILINE))


def in_a_terminal(computer, *words):
    """All that a terminal is sent. Into a pipe, Click would strip some escapes itself."""
    ours, theirs = pty.openpty()
    env, sent = computer.env | {"TERM": "xterm", "COLUMNS": "300"}, b""
    with subprocess.Popen(
        [HELDOUT, *words], cwd=computer.cwd, env=env, stdout=theirs, stderr=theirs
    ):
        os.close(theirs)
        with open(ours, "rb", buffering=0) as screen, suppress(OSError):
            while piece := screen.read(4096):
                sent += piece
    return sent.decode()


def test_client_commands_import_nothing_heavy_or_linux_only(live, computer):
    teacher = live.instructor()
    computer.write("fit.py", PASSING)
    for words in [
        ("--help",),
        ("challenge", "--help"),
        ("login", live.url, "--token", teacher.token),
        ("list",),
        ("pull", SLUG),
        ("run", SLUG, "fit.py"),
        ("submit", SLUG, "fit.py"),
        ("challenge", "rejudge", SLUG),
    ]:
        found = imports(computer, *words)
        assert "heldout.cli.main" in found
        assert not found & HEAVY, words
        assert not [name for name in found if re.fullmatch(LINUX_ONLY, name)], words


def test_a_local_run_imports_nothing_linux_only_and_no_server(computer, learner):
    computer.pull()
    found = imports(computer, "run", "--local", status=1)
    assert "heldout.grading.local" in found
    assert not [name for name in found if re.fullmatch(f"{LINUX_ONLY}|fastapi|sqlalchemy", name)]


@pytest.mark.parametrize(("encoding", "label"), [("ascii", "R2"), ("cp1252", "R²")])
def test_output_survives_a_console_that_lacks_its_characters(computer, learner, encoding, label):
    computer.env["PYTHONUTF8"] = "0"
    code = f"print('−1 数')\n{PASSING}"
    shown = computer.run("run", SLUG, "-", typed=code, PYTHONIOENCODING=encoding).stdout
    assert "-1 \\u6570" in shown
    assert label in shown
    assert label in computer.run("list", PYTHONIOENCODING=encoding).stdout
    assert "数" in computer.json("run", SLUG, "-", typed=code, PYTHONIOENCODING=encoding)["stdout"]


def test_the_sites_text_is_printed_inert(live, learner, computer, start_server):
    texts = {"title", "statement", "metric_label", "user", "message", "challenge", "detail", "code"}

    def spoil(fields):
        return {key: HOSTILE if key in texts else value for key, value in fields.items()}

    def respond(request):
        response = request.pass_to(live)
        request.answer(response.status_code, json.dumps(response.json(object_hook=spoil)).encode())

    computer.use(start_server(respond).url, learner.token)
    computer.write("fit.py", f"print({HOSTILE!r})\n{PASSING}")
    for words in [
        *([command, SLUG, "fit.py"] for command in ("submit", "run")),
        *(["list"], ["show", SLUG], ["show", "absent"], ["leaderboard"]),
        *(["history"], ["history", "--code", "1"]),
    ]:
        sent = in_a_terminal(computer, *words)
        assert r"\x1b]0;title\x07\x9b2J\u202e[/bold][link=x]:smile:" in sent, words
        assert not re.search("\x1b]|[\x07\x9b\u202e]", sent), words


def test_a_terminal_is_told_what_is_being_waited_for(computer, learner):
    sent = in_a_terminal(computer, "submit", SLUG, computer.write("fit.py", sleeping(2)))
    assert re.search("(Running|in the queue).*Passed", sent, re.DOTALL)


@pytest.mark.parametrize("name", CLIENT_COMMANDS)
def test_every_option_of_a_client_command_is_in_the_manual(name):
    command = main
    for word in name.split():
        command = command.get_command(click.Context(command), word)
    options = [each.opts[0] for each in command.params if isinstance(each, click.Option)]
    manual = (ROOT / "docs" / "cli.md").read_text()
    (usage,) = re.findall(rf"^\| `heldout {name}\b([^`]*)`", manual, re.MULTILINE)
    assert options.pop() == "--json"
    assert [option for option in options if option not in usage] == []
