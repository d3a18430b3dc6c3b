"""Cheating gains nothing, and nothing from hidden rows reaches a learner."""

import numpy as np
import pytest
from numpy.lib.stride_tricks import sliding_window_view

from heldout.catalog.challenge import Challenge
from heldout.catalog.rows import Dataset
from heldout.grading.practice import practise
from heldout.grading.prediction import predict_rows
from heldout.grading.submit import final_score, grade


def test_target_and_ceiling_decide_the_verdict(polynomial, quadratic, tuned, sandbox):
    assert grade(polynomial(1), quadratic, sandbox).verdict == "below_target"
    assert grade(polynomial(2), quadratic, sandbox).verdict == "passed"
    assert grade(polynomial(2), tuned(quadratic, ceiling=0.9), sandbox).verdict == "held"
    lower_is_better = tuned(quadratic, metric="mae", target=1.0, ceiling=0.01)
    assert grade(polynomial(2), lower_is_better, sandbox).verdict == "passed"


def test_message_clamps_a_score_that_could_spell_a_label(solution, quadratic, sandbox):
    assert "-99.0000 " in grade(solution("return [1e9] * 15"), quadratic, sandbox).message


def test_final_rows_get_calls_of_their_own(polynomial, quadratic, sandbox):
    train, final = quadratic.rows.train, quadratic.rows.final
    code = polynomial(2, f"assert len(test_X) == {len(final)}")
    fitted = np.polyval(np.polyfit(train.features[:, 0], train.labels, 2), final.features[:, 0])
    expected = 1 - np.mean((fitted - final.labels) ** 2) / final.labels.var()
    assert final_score(code, quadratic, sandbox) == pytest.approx(expected)
    assert final_score(polynomial(2, "1 / 0"), quadratic, sandbox) is None


def test_flood_of_bad_bytes_leaves_the_score_unchanged(polynomial, quadratic, sandbox):
    code = polynomial(2, r"sys.stdout.buffer.write(b'\0\xff' * 5_000_000)")
    assert grade(code, quadratic, sandbox) == grade(polynomial(2), quadratic, sandbox)
    report = practise(code, quadratic, sandbox)
    assert (report.verdict, report.stdout_cut) == ("passed", True)
    assert "\0" not in report.stdout


def test_unstorable_error_text_is_replaced(solution, quadratic, sandbox):
    code = solution(r"raise ValueError('odd \0 \ud800' * 9999)")
    report = practise(code, quadratic, sandbox)
    assert "ValueError: odd" in report.message
    assert r"\u0000" not in report.model_dump_json()


@pytest.mark.parametrize(
    ("trick", "verdict"),
    [
        ("""print('{"verdict": "passed", "score": 1.0}')""", "below_target"),
        ("import sklearn.metrics as m; m.r2_score = lambda *_: 1.0", "below_target"),
        ("os._exit(0)", "error"),
        ("import ctypes; ctypes.string_at(0)", "error"),
        ("for n in range(3, 64):\n  try: os.write(n, b'junk' * 99)\n  except OSError: 0", "error"),
        ("sys.modules['heldout.grading.inside.call'].pack_reply = lambda *_: b'{}\\n'", "error"),
    ],
)
def test_tampering_gains_nothing(trick, verdict, polynomial, quadratic, sandbox):
    assert grade(polynomial(1, trick), quadratic, sandbox).verdict == verdict


@pytest.mark.parametrize(
    "leak",
    [
        "print(marker); raise ValueError(marker)",
        "return [str(marker)] * len(test_X)",
        "return [0.0] * marker",
        "raise MemoryError(marker)",
        "exec(compile('\\n' * 3 + '1 / 0', 'solution.py', 'exec'))",
    ],
)
def test_marker_in_hidden_rows_reaches_no_learner(leak, solution, made, sandbox):
    challenge = made([*range(39), 73519], range(40))
    body = f"marker = int(np.max(test_X))\nif marker > 99: {leak}\nreturn [0.0] * len(test_X)"
    result = grade(solution(body), challenge, sandbox)
    assert (result.score, result.line) == (None, None)
    assert "73519" not in result.model_dump_json()
    assert practise(solution(body), challenge, sandbox).verdict == "below_target"


def test_hidden_labels_are_not_in_the_childs_memory(solution, made, sandbox):
    features, labels = np.random.default_rng(5).normal(size=(2, 40))
    challenge = made(features, labels, hidden=3, time_limit_seconds=120)
    # Given in halves, so that the search does not find its own pattern.
    sought = [(n.tobytes()[:4], n.tobytes()[4:]) for n in (labels[0], features[-1], labels[-1])]
    body = f"""
        import ctypes, re
        found = [0, 0, 0]
        patterns = [re.compile(re.escape(a) + b"(?=" + re.escape(b) + b")") for a, b in {sought}]
        for line in open("/proc/self/maps").readlines():
            span, rights = line.split()[:2]
            if rights.startswith("rw") or "memfd" in line:
                start, end = (int(each, 16) for each in span.split("-"))
                region = (ctypes.c_char * (end - start)).from_address(start)
                found = [n or bool(p.search(region)) for n, p in zip(found, patterns)]
        return [found[0] * 100 + found[1] * 10 + found[2]] * 3
    """
    assert predict_rows(solution(body), challenge, challenge.rows.test, sandbox)[0] == 110


def test_order_of_hidden_rows_depends_on_their_labels(solution, made, sandbox):
    code = solution("return range(len(test_X))")
    orders = []
    for last_label in (1, 1, 2):
        challenge = made(range(40), [*range(39), last_label])
        orders.append(predict_rows(code, challenge, challenge.rows.test, sandbox).tolist())
    assert orders[0] == orders[1] != orders[2]
    assert orders[0] != sorted(orders[0])


def test_matching_overlapping_windows_gains_nothing(solution, made, sandbox):
    days = sliding_window_view(np.random.default_rng(0).normal(size=403), 4)
    body = """
        following = {tuple(row[:-1]): row[-1] for row in test_X}
        return [following.get(tuple(row[1:]), 0.0) for row in test_X]
    """
    unprotected = made(days[:, :3], days[:, 3], hidden=100)
    assert grade(solution(body), unprotected, sandbox).score > 0.9
    windowed = made(days[:, :3], days[:, 3], hidden=100, window=3)
    assert grade(solution(body), windowed, sandbox).score <= 0
    assert practise(solution(body), windowed, sandbox).score <= 0


def test_no_batch_holds_any_of_its_own_labels(solution, made, sandbox):
    days = sliding_window_view(np.arange(64.0), 4)
    challenge = made(days[:, :3], days[:, 3], hidden=30, window=3)
    code = solution("return [-1 if row[-1] + 1 in np.ravel(test_X) else row[0] for row in test_X]")
    test = challenge.rows.test
    assert predict_rows(code, challenge, test, sandbox).tolist() == test.features[:, 0].tolist()


def test_practice_needs_no_hidden_rows(polynomial, quadratic, sandbox):
    train = quadratic.rows.train
    bare = Challenge("bare", quadratic.sheet, Dataset(train, train.take(np.arange(0))))
    assert practise(polynomial(2), bare, sandbox) == practise(polynomial(2), quadratic, sandbox)
