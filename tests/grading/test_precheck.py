import pytest

from heldout.grading.precheck import precheck

PREDICT = "def predict(a, b, c):\n    return []\n"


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
def test_deep_nesting_is_an_error_and_not_a_crash(piece):
    assert "SyntaxError" in precheck(PREDICT + piece * (250_000 // len(piece)) + "a").message


def test_code_that_would_take_seconds_to_parse_is_left_to_the_sandbox():
    assert precheck('f"' + "{a}" * 80_000 + '"') is None
