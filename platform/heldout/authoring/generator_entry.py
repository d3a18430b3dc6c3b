"""Runs a folder's hidden/generate.py. This half is inside the sandbox; see `generator`."""

import json

import numpy as np
import pandas as pd

from heldout.grading.inside.loading import load_module
from heldout.grading.inside.tracebacks import blamed_line, headline

FILENAME = "generate.py"


def generate(inputs: list[memoryview]) -> bytes:
    """Take code, a seed as JSON (null for a source) and the source's bytes.

    Answer with a line of JSON, the tables' layouts or an error, and then their cells as float64.
    """
    code, seed, source = (bytes(part) for part in inputs)
    argument = source if seed == b"null" else int(seed)
    try:
        module = load_module(code.decode(), FILENAME, "generate")
        if not callable(getattr(module, "generate", None)):
            raise TypeError("there is no function named generate")
        return _encode(module.generate(argument))
    except MemoryError:
        raise
    except (Exception, SystemExit) as error:
        return json.dumps({"error": headline(error), "line": blamed_line(error, FILENAME)}).encode()


def _encode(tables: object) -> bytes:
    if not isinstance(tables, dict):
        raise TypeError(f"generate must return a dict of DataFrames, not {type(tables).__name__}")
    layouts, blocks = {}, []
    for name, frame in tables.items():
        if not isinstance(frame, pd.DataFrame):
            raise TypeError(f"{name!r} must be a DataFrame, not {type(frame).__name__}")
        cells, words = np.empty(frame.shape), {}
        for position, (_, column) in enumerate(frame.items()):
            if pd.api.types.is_numeric_dtype(column):
                cells[:, position] = column.to_numpy(dtype=float, na_value=np.nan)
            else:
                indices, known = pd.factorize(column.astype("string"), sort=True)
                cells[:, position] = np.where(indices < 0, np.nan, indices)
                words[position] = list(known)
        columns = [str(column) for column in frame.columns]
        layouts[str(name)] = {"count": len(frame), "columns": columns, "words": words}
        blocks.append(cells.tobytes())
    return b"".join([json.dumps({"tables": layouts}).encode(), b"\n", *blocks])
