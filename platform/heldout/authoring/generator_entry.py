"""Runs a folder's hidden/generate.py. This half is inside the sandbox; see `generator`."""

import json
import traceback
from types import ModuleType

import numpy as np
import pandas as pd

FILENAME = "generate.py"


def generate(inputs: list[memoryview]) -> bytes:
    """Take code, a seed as JSON (null for a source) and the source's bytes.

    Answer with a line of JSON, the tables' layouts or an error, and then their cells as float64.
    """
    code, seed, source = (bytes(part) for part in inputs)
    argument = source if seed == b"null" else int(seed)
    try:
        module = ModuleType("generate")
        exec(compile(code, FILENAME, "exec"), vars(module))
        if not callable(getattr(module, "generate", None)):
            raise TypeError("there is no function named generate")
        return _encode(module.generate(argument))
    except MemoryError:
        raise
    except (Exception, SystemExit) as error:
        stack = traceback.extract_tb(error.__traceback__)
        lines = [frame.lineno for frame in stack if frame.filename == FILENAME]
        line = lines[-1] if lines else getattr(error, "lineno", None)
        return json.dumps({"error": f"{type(error).__name__}: {error}", "line": line}).encode()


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
