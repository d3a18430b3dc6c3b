"""What to do about an error, for the errors whose own text does not say."""

import errno
import re
from traceback import walk_tb

from heldout.grading.inside.tracebacks import headline

SIGNATURE = "def predict(train_X, train_y, test_X):"
NO_PREDICT = f"The code has no function named predict. Define `{SIGNATURE}` at the top level."
SAVING_MEMORY = (
    "Build smaller arrays, or work in pieces. With many rows, annotate the parameters of predict "
    "as `np.ndarray`: lists take four times the memory."
)

_LISTS = (
    "The arguments of predict are plain lists unless you ask otherwise. Convert one with "
    "`np.asarray(train_X)`, or annotate the parameter: `train_X: np.ndarray`."
)
_FRAMES = (
    "The arguments of predict are plain lists unless you ask otherwise. For named columns, "
    "annotate the parameter: `train_X: pd.DataFrame`."
)
_NO_FILES = (
    "Reading and writing files is not allowed here. The rows arrive as the arguments of predict; "
    "keep results in variables (`io.BytesIO()` acts as a file), and print what you want to see."
)
_NO_NETWORK = (
    "Using the network is not allowed here. Everything that predict needs is in its arguments."
)
_NO_PROCESSES = (
    "Starting processes is not allowed here, and multiprocessing's pools cannot work. Use a plain "
    "loop, or `concurrent.futures.ThreadPoolExecutor`; `n_jobs` is fine."
)
_NO_EVENT_LOOP = "asyncio needs a socket, which is not allowed here. Call your functions directly."
_NOT_ALLOWED = (
    "That is not allowed here: code may compute, print and plot, but cannot touch files, "
    "the network, other processes or its own limits."
)
_USUAL_IMPORTS = {
    "np": "import numpy as np",
    "pd": "import pandas as pd",
    "plt": "import matplotlib.pyplot as plt",
    "math": "import math",
}

# The outermost of these modules that a refused call went through tells what was attempted.
_BY_MODULE = {
    "asyncio": _NO_EVENT_LOOP,
    "multiprocessing": _NO_PROCESSES,
    "subprocess": _NO_PROCESSES,
    "socket": _NO_NETWORK,
    "urllib": _NO_NETWORK,
    "http": _NO_NETWORK,
    "tempfile": _NO_FILES,
}
_BY_TEXT = (
    (r"TypeError: list indices must be integers or slices, not str", _FRAMES),
    (r"'list' object has no attribute '(i?loc|columns|values|head|drop|fillna|to_numpy)'", _FRAMES),
    (r"TypeError: list indices must be integers or slices, not (tuple|list)", _LISTS),
    (
        r"'list' object has no attribute '(shape|T|reshape|ravel|flatten|mean|std|sum|astype)'",
        _LISTS,
    ),
    (r"'list' object has no attribute '(min|max|ndim|size|dot|squeeze|tolist)'", _LISTS),
    (r"TypeError: unsupported operand type.*'list'", _LISTS),
    (r"TypeError: can't multiply sequence by non-int", _LISTS),
    (r"TypeError: only integer scalar arrays can be converted to a scalar index", _LISTS),
    (
        r"TypeError: expected 1D vector for x",
        "train_X has one row per example, even with one column. Flatten it: `np.ravel(train_X)`.",
    ),
    (
        r"could not convert string to float",
        "Text columns arrive as strings. Encode them, as with `OneHotEncoder`, or leave them out.",
    ),
    (
        r"Input X contains NaN",
        "Empty cells arrive as NaN. Fill them first, as with `SimpleImputer`.",
    ),
    (
        r"^EOFError: EOF when reading a line",
        "input() cannot be used: nobody is at the keyboard. Set the value in your code instead.",
    ),
    (
        r"^ModuleNotFoundError",
        "You can import the standard library, numpy, scipy, scikit-learn, pandas and matplotlib.",
    ),
    (r"^RecursionError", "Calls can nest about 1,000 deep. Check the base case, or use a loop."),
    (r"can't start new thread", "There are too many threads. Use a few, or a plain loop."),
)


class ContractError(Exception):
    """The code cannot be called as `predict(train_X, train_y, test_X)`. The text says why."""


def advice_for(error: BaseException) -> str:
    """A sentence or two, or nothing."""
    if "bdb" in _packages_passed(error):  # how the debugger gives up differs between Pythons
        return "Remove the breakpoint, or debug on your own computer with `heldout run --local`."
    if isinstance(error, SystemExit):
        return "Do not exit: return the predictions from predict."
    if isinstance(error, NameError) and error.name in _USUAL_IMPORTS:
        return f"Add `{_USUAL_IMPORTS[error.name]}` at the top."
    if isinstance(error, OSError):
        return _advice_for_refusal(error)
    text = headline(error)
    return next((advice for pattern, advice in _BY_TEXT if re.search(pattern, text)), "")


def _packages_passed(error: BaseException) -> list[str]:
    """Outermost first."""
    names = (frame.f_globals.get("__name__") for frame, _ in walk_tb(error.__traceback__))
    return [str(name).partition(".")[0] for name in names]


def _advice_for_refusal(error: OSError) -> str:
    for package in _packages_passed(error):
        if package in _BY_MODULE:
            return _BY_MODULE[package]
    if error.filename is not None or isinstance(error, FileNotFoundError):
        return _NO_FILES
    return _NOT_ALLOWED if error.errno in (errno.EPERM, errno.EACCES, errno.ENOSYS) else ""
