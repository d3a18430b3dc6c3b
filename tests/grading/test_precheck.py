import pytest

from heldout.grading.precheck import check_in_full, precheck
from heldout.grading.submit import grade

PREDICT = "def predict(a, b, c):\n    return []\n"
NESTED_FINALLY = (
    "".join(f"{' ' * n}try: a\n{' ' * n}finally:\n" for n in range(18)) + " " * 18 + "a"
)


@pytest.mark.parametrize(
    "code",
    [
        "\ufeff" + PREDICT.replace("\n", "\r\n"),
        "predict = lambda a, b, c: []",
        "from models import fit as predict",
        "from models import *",
        "globals()['pre' + 'dict'] = print",
        "def make():\n    global predict\n    predict = print\nmake()",
        "raise SystemExit\n" + PREDICT,
        "x = '\\d' is 1\n" + PREDICT,
    ],
)
def test_code_that_may_work_is_let_through_silently(code, recwarn):
    assert precheck(code) is None
    assert not recwarn


@pytest.mark.parametrize(
    "code", ["", "print(predict)", "class Model:\n    def predict(self): ...", "m.predict = 1"]
)
def test_missing_predict_is_found(code):
    assert "no function named predict" in precheck(code).message


@pytest.mark.parametrize("third", ["if x", "return 1", "x = '\0'", "x = '\ud800'", "  x = 1"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_syntax_error_has_its_line(third, line_end):
    result = precheck((PREDICT + third).replace("\n", line_end))
    assert (result.verdict, result.line) == ("error", 3)
    assert "line 3" in result.model_dump_json()


@pytest.mark.parametrize("piece", ["(", "-", "1+", "a.", "not ", "1 if 1 else "])
def test_deep_nesting_is_an_error_and_not_a_crash(piece, sandbox):
    code = PREDICT + piece * (250_000 // len(piece)) + "a"
    assert "SyntaxError" in check_in_full(code, sandbox).message


@pytest.mark.parametrize("slow", ['f"' + "{a}" * 1_000 + '"', "a\n" * 5_000, NESTED_FINALLY])
def test_code_that_may_be_slow_to_read_is_left_to_the_sandbox(slow):
    assert precheck(slow) is None


@pytest.mark.parametrize("mistake", ["", PREDICT + "return 1", PREDICT + "x = '\ud800'"])
def test_long_code_gets_the_same_refusal_and_never_runs(mistake, quadratic, sandbox):
    code = f"while True: pass\n{mistake}\n"
    refusal = grade(code + "#" * 10_000, quadratic, sandbox)
    assert refusal == precheck(code)
    assert not refusal.ran


def test_long_code_that_fails_by_running_is_not_a_refusal(quadratic, sandbox):
    result = grade(f"{PREDICT}raise SyntaxError\n{'#' * 10_000}", quadratic, sandbox)
    assert (result.verdict, result.ran) == ("error", True)
