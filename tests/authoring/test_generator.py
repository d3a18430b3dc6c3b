import numpy as np
import pytest

from heldout.authoring.generator import GeneratorError, generate_rows
from heldout.catalog.challenge import Sheet
from heldout.catalog.config import Config

CONFIG = Config(title="Draft", label="y", target=1, baseline=0, points=1)
START = """import os, numpy as np, pandas as pd
def generate(origin):
    t = pd.DataFrame({"y": [1, 2, 3], "town": ["Cork", None, "Ayr"], "n": [0.1, np.nan, 3]})
    """


def generate(statement, sandbox, origin=0):
    sheet = Sheet(config=CONFIG, starter="", generator=START + statement)
    return generate_rows(sheet, origin, sandbox)


def test_numbers_words_and_empty_cells_arrive_exactly(sandbox):
    rows = generate("print('noise'); return {'train': t, 'test': t[:2]}", sandbox)
    assert (rows.train.columns, rows.train.words) == (("town", "n"), {0: ("Ayr", "Cork")})
    np.testing.assert_array_equal(rows.train.features, [[1, 0.1], [np.nan, np.nan], [0, 3]])
    assert rows.test.labels.tolist() == [1, 2]
    assert rows.test.words == {0: ("Cork",)}


@pytest.mark.parametrize("origin", [0, 2**63 - 1, b"", b"\x00null"])
def test_the_seed_or_source_arrives_as_given(sandbox, origin):
    rows = generate("return {'train': t.assign(town=repr(origin)), 'test': t}", sandbox, origin)
    assert rows.train.words == {0: (repr(origin),)}


@pytest.mark.parametrize(
    ("statement", "said"),
    [
        ("1 / 0", "generate.py:4: ZeroDivisionError"),
        ("return (", "generate.py:4: SyntaxError"),
        ("os._exit(0)", "ended its process"),
        ("return t", "a dict of DataFrames, not DataFrame"),
        ("return {'train': t, 'test': [1]}", "'test' must be a DataFrame"),
        ("return {'train': t}", "it returned: train"),
        ("return {'train': t, 'test': t, 'extra': t}", "it returned: train, test, extra"),
        ("return {'train': t, 'test': t.drop(columns='y')}", "no column named 'y'"),
        ("return {'train': t, 'test': t.drop(columns='n')}", "columns of `train`"),
        ("return {'train': t, 'test': t.assign(y=t.n)}", "not finite numbers"),
        ("return {'train': t, 'test': t.assign(n=np.inf)}", "infinite"),
        ("return {'train': t, 'test': t[:0]}", "at least two rows"),
        ("np.ones(2**31)", "of memory"),
    ],
)
def test_a_faulty_generator_is_told_what_is_wrong(sandbox, statement, said):
    with pytest.raises(GeneratorError) as caught:
        generate(statement, sandbox)
    assert said in str(caught.value)
