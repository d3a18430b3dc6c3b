import json
import subprocess

from heldout.services import leaderboards, submissions
from support.places import HELDOUT
from support.solutions import BELOW_TARGET, PASSING

SLUG = "noisy-quadratic"


def rows(done):
    return [line.split() for line in done.stdout.splitlines()[1:]]


def test_json_is_the_apis_own_answer(computer, learner):
    learner.submit(PASSING)
    for words, path in [
        (["list"], "/challenges"),
        (["show", SLUG], f"/challenges/{SLUG}"),
        (["history"], "/submissions"),
        (["leaderboard"], "/leaderboard"),
        (["leaderboard", SLUG], f"/challenges/{SLUG}/leaderboard"),
    ]:
        assert computer.json(*words) == learner.api(path)


def test_the_list_shows_how_one_stands(computer, learner):
    score = f"{learner.submit(PASSING)['score']:.4f}"
    assert rows(computer.run("list")) == [
        [SLUG, "Medium", "25", "R²", ">=", "0.88", score, "solved"]
    ]


def test_hints_are_shown_only_on_request(computer, learner):
    first, second, _ = learner.api(f"/challenges/{SLUG}")["hints"]
    assert first not in computer.run("show", SLUG).stdout
    shown = computer.run("show", SLUG, "--hints", "1").stdout
    assert first in shown
    assert second not in shown


def test_an_assignments_deadline_is_shown(live, computer, learner, start_server):
    notice = "Due 3 Apr 2027, 23:59 America/Santiago (UTC-04:00)."

    def respond(request):
        if request.path.endswith((SLUG, "progress")):
            due = {"assignment": {"notice": notice}, "deadline_notice": notice}
            request.answer(200, json.dumps(request.pass_to(live).json() | due).encode())
        else:
            request.relay(live)

    computer.use(start_server(respond).url, learner.token)
    for words in [("show", SLUG), ("pull", SLUG), ("submit", SLUG, "-")]:
        assert notice in computer.run(*words, typed=PASSING).stdout


def test_history_reads_as_many_pages_as_its_limit_needs(computer, learner, monkeypatch):
    monkeypatch.setattr(submissions, "HISTORY_PAGE", 2)
    numbers = [learner.submit(BELOW_TARGET)["id"] for _ in range(5)]
    *listed, last = rows(computer.run("history", SLUG, "--limit", "3"))
    assert [int(row[0]) for row in listed] == numbers[:1:-1]
    assert "older" in last
    assert len(computer.json("history")) == 5


def test_ones_own_rank_is_on_every_page_of_a_board(live, computer, learner, monkeypatch):
    monkeypatch.setattr(leaderboards, "PAGE_SIZE", 1)
    live.user("other").submit(PASSING)
    learner.submit(BELOW_TARGET)
    first, own, pages = rows(computer.run("leaderboard", SLUG))
    assert (first[:2], own[:2], own[-1]) == (["1", "other"], ["2", "learner"], "you")
    assert pages[:4] == ["Page", "1", "of", "2;"]


def test_tab_completes_commands_and_slugs_in_bash(computer, learner):
    script = """eval "$(heldout completion bash)"
        COMP_WORDS=(heldout lead); COMP_CWORD=1; _heldout_completion heldout
        COMP_WORDS=(heldout submit noi); COMP_CWORD=2; _heldout_completion heldout
        echo "${COMPREPLY[@]}" """
    env = computer.env | {"PATH": f"{HELDOUT.removesuffix('heldout')}:{computer.env['PATH']}"}
    done = subprocess.run(["bash", "-c", script], env=env, cwd=computer.cwd, capture_output=True)
    assert done.stdout.decode().split() == ["leaderboard", SLUG]
