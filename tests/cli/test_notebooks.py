import json

import pytest

from heldout.cli.client.source import read_source
from heldout.errors import InvalidError
from support.solutions import PASSING

USING = "def predict(train_X, train_y, test_X):\n    return {}\n".format


def notebook(*cells):
    """Cell 1 is prose, so the first of `cells` is cell 2."""
    prose = {"cell_type": "markdown", "source": ["def predict(): in prose"]}
    code = [{"cell_type": "code", "source": cell.splitlines(keepends=True)} for cell in cells]
    return json.dumps({"nbformat": 4, "cells": [prose, *code]})


@pytest.fixture
def read(tmp_path):
    def read(*cells):
        (path := tmp_path / "work.ipynb").write_text(notebook(*cells))
        return read_source(path)

    return read


def answer(source):
    exec(source.code, names := {})
    return names["predict"](None, None, None)


def test_a_notebook_is_submitted_without_its_experiments(computer, learner):
    cells = ("!pip install seaborn\nimport seaborn as sns", "raise SystemExit", PASSING)
    done = computer.run("submit", "noisy-quadratic", computer.write("a.ipynb", notebook(*cells)))
    assert "Passed" in done.stdout
    assert done.stderr.splitlines()[1:4] == [
        "  cell 2, line 1: !pip install seaborn",
        "  cell 2, line 2: import seaborn as sns",
        "  cell 3, line 1: raise SystemExit",
    ]


@pytest.mark.parametrize("command", [("submit",), ("run",), ("run", "--local")])
def test_an_error_points_to_its_cell_and_line(computer, learner, command):
    computer.pull()
    cells = (
        "import math\nprint(1)",
        "%%time\n\ndef helper():\n    return 1 / 0",
        USING("helper()"),
    )
    result = computer.json(*command, computer.write("a.ipynb", notebook(*cells)), status=1)
    assert (result["cell"], result["line"]) == (3, 4)
    assert "On cell 3, line 4: ZeroDivisionError" in result["message"]
    assert {"cell": 2, "line": 2, "text": "print(1)"} in result["left_out"]
    if "run" in command:
        assert 'File "a.ipynb", cell 4, line 2, in predict' in result["traceback"]


@pytest.mark.parametrize(
    "cell",
    [
        "%matplotlib inline",
        "!echo it's (",
        "!pip install \\\n  a \\\n  b",
        "pip install numpy",
        "files = !ls",
        "len?",
        "%%bash\nimport this is shell",
        "%%writefile other.py\ndef predict(*_): return 0",
        "for n in range(3):\n    !echo {n}",
        "this is a note, not code",
        "await something()",
        "if __name__ == '__main__':\n    raise SystemExit",
        "from google.colab import drive",
        "rows = load()\ndef plot(rows=rows): pass\ntwice = rows * 2",
        "import torch\nclass Net(torch.nn.Module): pass",
        "copy = never_defined",
    ],
)
def test_what_would_not_load_is_left_out_and_named(read, cell):
    source = read(USING(7), cell)
    assert answer(source) == 7
    assert {each["cell"] for each in source.left_out} == {3}


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        ([USING(1), USING(2)], 2),
        (["A = fit()", USING("A"), "A = 3"], 3),
        (["A, B = 2, -1.5\nC: dict = {'k': [A * B, 10**-1]}", USING("C")], {"k": [-3, 0.1]}),
        (["é = 'é'; print(é); B = 'ü'", USING("é + B")], "éü"),
        (["A = (7\n% 4)", USING("A")], 3),
        (["A = '''\n!keep\n%this\x0c\u2028'''\n%ls", USING("A")], "\n!keep\n%this\x0c\u2028"),
        (["import math, seaborn\r\nmath.inf", USING("math.floor(2.5)")], 2),
        (["import os\nos.environ['A'] = '1'", USING("os.sep")], "/"),
        (["import functools", "@functools.cache\n" + USING(4)], 4),
        (["A = 1", "from __future__ import annotations", USING("A")], 1),
        (["  A = 5\n  B = 6", USING("B")], 6),
        (["def predict(*_):\n    global A\n    A = 9\n    return A", "predict()"], 9),
        (["def mine(*_): return 8", "predict = mine"], 8),
        (["train_X = load()\n[A for A in train_X]", USING("train_X")], None),
        (["A = 1\nclass M:\n    k = A\n    j = k", "A = fit()\nk = fit()", USING("M.j")], 1),
    ],
)
def test_what_is_sent_means_what_the_notebook_meant(read, cells, expected):
    assert answer(read(*cells)) == expected


def test_definitions_that_predict_does_not_use_are_sent_too(read):
    source = read("import json\nLIMIT = 3\ndef spare(): pass\nclass Spare: pass", USING(1))
    assert source.left_out == []


@pytest.mark.parametrize(
    ("cells", "cause"),
    [
        (["model = fit()", USING("model")], "cell 2, line 1: the solution needs `model`"),
        (["A = 1", "A = best()", "def f(): return A", USING("f()")], "cell 3, line 1"),
        (["A = 1\n%time A = best()", USING("A")], "cell 2, line 2"),
        (["A = 1\nfor A in range(3): pass", USING("A")], "cell 2, line 2"),
        (["A = []\nA.append(1)", USING("A")], "cell 2, line 2"),
        (["A = {}\nA['k'] = 1", USING("A")], "cell 2, line 2"),
        ([USING(1), "predict = wrap(predict)"], "Define it with def"),
        ([USING(1), "\ndef predict(a, b, c)\n    pass"], "cell 3, line 2: SyntaxError"),
        (["def predict(a, b, c):\n    %time x = 1\n    return x"], "cell 2, line 2"),
        (["A = 1\ndef tune():\n    global A\n    A = 2", "tune()", USING("A")], "cell 3, line 1"),
        (["A = 1"], "No cell of"),
    ],
)
def test_a_notebook_that_would_be_graded_as_something_else_is_refused(read, cells, cause):
    with pytest.raises(InvalidError, match=cause):
        read(*cells)


@pytest.mark.parametrize("content", ["", "[]", '{"worksheets": []}', '{"cells": [1]}'])
def test_a_file_that_is_no_notebook_is_named(tmp_path, content):
    (path := tmp_path / "work.ipynb").write_text(content)
    with pytest.raises(InvalidError, match="is not a Jupyter notebook"):
        read_source(path)
