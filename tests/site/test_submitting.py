import json
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime, timedelta

import pytest

from heldout import clock
from heldout_sandbox.job import SandboxError
from support.solutions import (
    BELOW_TARGET,
    NOT_PYTHON,
    PASSING,
    RAISING,
    knowing_the_labels,
    sleeping,
)

pytestmark = pytest.mark.both_databases

PROGRESS = "/challenges/noisy-quadratic/progress"


def test_a_quadratic_fit_passes_and_reaches_both_boards(live):
    result = live.user().submit(PASSING)
    assert (result["status"], result["verdict"], result["points"]) == ("done", "passed", 25)
    assert result["score"] == round(result["score"], 4) > 0.88
    [overall] = live.visitor.api("/leaderboard")["entries"]
    [entry] = live.visitor.api("/challenges/noisy-quadratic/leaderboard")["entries"]
    assert (overall["rank"], overall["user"], overall["points"]) == (1, "learner", 25)
    assert (entry["rank"], entry["user"], entry["score"]) == (1, "learner", result["score"])


def test_points_come_once(live):
    learner = live.user()
    earned = [learner.submit(code)["points"] for code in (BELOW_TARGET, PASSING, PASSING)]
    assert earned == [0, 25, 0]
    assert learner.api("/leaderboard")["me"]["points"] == 25
    assert [each["points"] for each in learner.api("/submissions")] == [0, 25, 0]


def test_a_perfect_score_is_held_with_no_points_or_rank(live):
    learner = live.user()
    result = learner.submit(knowing_the_labels(live.challenges / "noisy-quadratic"))
    assert (result["verdict"], result["points"]) == ("held", 0)
    assert learner.api("/challenges/noisy-quadratic/leaderboard")["entries"] == []
    assert learner.api("/leaderboard")["entries"] == []


def test_a_practice_run_shows_prints_and_counts_for_nothing(live):
    learner = live.user()
    report = learner.practise(f"print('hello')\n{PASSING}")
    assert (report["verdict"], report["points"]) == ("passed", 0)
    assert "hello" in report["stdout"]
    assert "ValueError: no" in learner.practise(RAISING)["traceback"]
    progress = learner.api(PROGRESS)
    assert (progress["attempts_left"], progress["solved"]) == (50, False)


def test_without_waiting_the_answer_is_202_and_the_result_can_be_awaited(live):
    learner = live.user()
    first, second = (learner.offer(sleeping(1), wait=0) for _ in range(2))
    assert (second.status_code, second.json()["status"]) == (202, "queued")
    assert second.json()["position"] >= 1
    assert learner.api(f"/submissions/{first.json()['id']}", wait=30)["verdict"] == "passed"


def test_the_event_stream_ends_with_the_result(live):
    learner = live.user()
    number = learner.offer(sleeping(0.5), wait=0).json()["id"]
    stream = learner.get(f"/api/v1/submissions/{number}/events").text
    events = [json.loads(line[5:]) for line in stream.splitlines() if line.startswith("data:")]
    assert (events[-1]["status"], events[-1]["verdict"]) == ("done", "passed")


def test_a_retry_with_the_same_key_is_the_same_submission(live):
    learner, key = live.user(), {"Idempotency-Key": "one"}
    with ThreadPoolExecutor(6) as pool:
        answers = list(pool.map(lambda _: learner.offer(PASSING, headers=key).json(), range(6)))
    assert len({answer["id"] for answer in answers}) == 1
    assert learner.api(PROGRESS)["attempts_left"] == 49
    assert learner.offer(BELOW_TARGET, headers=key).status_code == 409
    assert live.user("other").offer(BELOW_TARGET, headers=key).json()["verdict"] == "below_target"


@pytest.mark.parametrize("code", [NOT_PYTHON, "def model(): pass"])
def test_code_that_cannot_run_costs_no_attempt(live, code):
    learner = live.user()
    result = learner.submit(code)
    assert (result["verdict"], result["counts"]) == ("error", False)
    assert learner.api(PROGRESS)["attempts_left"] == 50


def test_long_code_that_cannot_run_costs_no_attempt_and_has_a_rate(start_site):
    learner, code = start_site(runs_per_minute=2).user(), f"{'#' * 10_000}\ndef predict(:"
    for _ in range(2):
        result = learner.submit(code)
        assert (result["verdict"], result["line"], result["counts"]) == ("error", 2, False)
    assert learner.api(PROGRESS)["attempts_left"] == 50
    assert learner.offer(code).status_code == 429
    assert learner.submit(PASSING)["verdict"] == "passed"


def test_our_own_fault_costs_no_attempt(live, sandbox, monkeypatch):
    def broken(*_):
        raise SandboxError("the template has gone")

    learner = live.user()
    monkeypatch.setattr(sandbox, "run", broken)
    monkeypatch.setattr(sandbox, "run_each", broken)
    assert learner.submit(PASSING)["verdict"] == "grader_fault"
    assert learner.api(PROGRESS)["attempts_left"] == 50


def test_of_twenty_parallel_submissions_with_one_attempt_left_one_is_accepted(start_site):
    learner = start_site(submissions_per_day=2).user()
    learner.submit(RAISING)
    with ThreadPoolExecutor(20) as pool:
        answers = list(pool.map(lambda _: learner.offer(PASSING), range(20)))
    assert sorted(answer.status_code for answer in answers) == [200] + [429] * 19
    refusal = next(answer for answer in answers if answer.status_code == 429)
    assert "00:00 UTC" in refusal.json()["detail"]
    assert 0 < int(refusal.headers["retry-after"]) <= 86_400


def test_attempts_come_back_at_the_stated_time(start_site, monkeypatch):
    learner = start_site(submissions_per_day=1).user()
    learner.submit(PASSING)
    reset = datetime.fromisoformat(learner.api(PROGRESS)["attempts_reset_at"])
    monkeypatch.setattr(clock, "now", lambda: reset - timedelta(seconds=1))
    assert learner.offer(PASSING).status_code == 429
    monkeypatch.setattr(clock, "now", lambda: reset)
    assert learner.offer(PASSING).status_code == 200


@pytest.mark.parametrize(("kind", "code"), [("runs", PASSING), ("submissions", NOT_PYTHON)])
def test_what_costs_no_attempt_has_an_atomic_rate(start_site, kind, code):
    learner = start_site(runs_per_minute=3).user()
    with ThreadPoolExecutor(12) as pool:
        answers = pool.map(lambda _: learner.offer(code, kind=kind).status_code, range(12))
    assert sorted(answers) == [200] * 3 + [429] * 9


@pytest.mark.parametrize(
    ("body", "status", "says"),
    [
        (json.dumps({"code": "#" * (256 * 1024 + 1)}), 413, "256 KB"),
        (json.dumps({"code": "é" * (128 * 1024 + 1)}), 413, "256 KB"),
        (json.dumps({"code": "#" * (8 << 20)}), 413, "Too Large"),
        ('{"code": ', 422, "not valid JSON"),
        ('{"source": "x"}', 422, "code: Field required"),
        ('{"code": 7}', 422, "valid string"),
        ('{"code": " "}', 422, "empty"),
        ('{"code": "a\\u0000"}', 422, "NUL"),
        ('{"code": "\\ud800"}', 422, "Unicode"),
    ],
    ids=range(9),
)
def test_a_bad_request_is_refused_with_its_cause(live, body, status, says):
    learner = live.user()
    for kind in ("submissions", "runs"):
        answer = learner.post(
            f"/api/v1/challenges/noisy-quadratic/{kind}",
            content=body,
            headers={"content-type": "application/json"},
        )
        assert answer.status_code == status
        assert says.lower() in answer.text.lower()
    assert learner.api("/submissions") == []


def test_code_of_exactly_the_limit_is_graded(live):
    assert live.user().submit(PASSING.ljust(256 * 1024, "#"))["verdict"] == "passed"


def test_a_mistyped_slug_gets_a_suggestion(live):
    answer = live.user().offer(PASSING, "noisy-quadratik")
    assert answer.status_code == 404
    assert "Did you mean noisy-quadratic?" in answer.json()["detail"]


def test_a_timed_run_records_a_pass_inside_it_and_not_one_after(live, monkeypatch):
    learner, start = live.user(), clock.now()

    def at(seconds):
        monkeypatch.setattr(clock, "now", lambda: start + timedelta(seconds=seconds))

    def begin():
        return learner.post("/api/v1/challenges/noisy-quadratic/timed-run").json()["timed_run"]

    at(0)
    assert begin()["seconds_left"] == 600
    at(100)
    assert begin()["seconds_left"] == 500
    at(601)
    assert learner.submit(PASSING)["points"] == 25
    assert learner.api(PROGRESS)["best_solve_seconds"] is None
    at(700)
    begin()
    at(742)
    learner.submit(PASSING)
    assert learner.api(PROGRESS)["best_solve_seconds"] == 42
