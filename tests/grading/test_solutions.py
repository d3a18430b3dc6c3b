"""Model-written solutions, each headed by its expected outcome and words of its message."""

import re
from pathlib import Path

import pytest

from heldout.grading.practice import practise
from heldout.grading.submit import grade

FILES = sorted((Path(__file__).parents[1] / "solutions").glob("*.py.txt"))


@pytest.mark.parametrize("path", FILES, ids=lambda path: path.name.removesuffix(".py.txt"))
def test_solution_gets_its_outcome_and_message(path, quadratic, tuned, sandbox):
    code = path.read_bytes().decode()
    expected = re.search(r"# expect: (\w+)", code)[1]
    challenge = tuned(quadratic, time_limit_seconds=1 if expected == "time_limit" else 30)
    verdicts = {"passed", "below_target"} if expected == "scored" else {expected}
    for result in (grade(code, challenge, sandbox), practise(code, challenge, sandbox)):
        assert result.verdict in verdicts, result.message
        assert (result.score is not None) == (expected == "scored")
        for words in re.findall(r"# says: (.+)", code):
            assert words in result.message
