"""Turns what `predict` returned into one finite number per test row, or says why it cannot."""

import reprlib
from collections.abc import Iterable, Mapping
from decimal import Decimal
from itertools import islice
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

_MAX_SURPLUS = 1_000_000  # a generator may never end


class OutputError(Exception):
    """Its text tells the learner what is wrong with the returned value."""


def as_predictions(returned: object, expected: int, training_rows: int) -> NDArray[np.float64]:
    items = _items(returned, expected)
    if len(items) != expected:
        raise OutputError(_wrong_count(items, expected, training_rows))
    if isinstance(items, np.ndarray) and items.dtype.kind in "biuf":
        with np.errstate(over="ignore"):
            numbers = np.ascontiguousarray(items, dtype=np.float64)
    else:
        numbers = np.array([_number(item, index) for index, item in enumerate(items)])
    _require_finite(numbers)
    return numbers


def _items(returned: object, expected: int) -> NDArray[Any] | list[object]:
    if returned is None:
        raise OutputError("predict returned None. End it with `return` and your predictions.")
    if isinstance(returned, np.ma.MaskedArray):
        returned = np.where(np.ma.getmaskarray(returned), np.nan, returned.data)
    if isinstance(returned, np.ndarray | np.number | Real | pd.Series | pd.DataFrame):
        return _column(np.asarray(returned), expected)
    unordered_or_text = (Mapping, set, frozenset, str, bytes)
    if isinstance(returned, Iterable) and not isinstance(returned, unordered_or_text):
        return list(islice(returned, expected + _MAX_SURPLUS))
    remedy = "`model.predict(test_X)`" if hasattr(returned, "predict") else "a list or an array"
    raise OutputError(
        f"predict returned a value of type {type(returned).__name__}. "
        f"Return {remedy}: one number for each row of test_X, in the same order."
    )


def _column(array: NDArray[Any], expected: int) -> NDArray[Any]:
    if array.ndim == 0 and expected > 1:
        raise OutputError(
            f"expected {_counted(expected)}, got a single number. "
            "Return a list with one number for each row of test_X."
        )
    if array.ndim <= 1 or array.shape[1:] == (1,):
        return array.reshape(-1)
    remedy = "Return one number for each row of test_X."
    if array.size == expected:
        remedy = "Flatten it with `.ravel()`."
    elif array.shape == (expected, expected):
        remedy = "Adding shapes (n, 1) and (n,) gives (n, n): flatten the first with `.ravel()`."
    raise OutputError(f"expected {_counted(expected)}, got shape {array.shape}. {remedy}")


def _wrong_count(items: NDArray[Any] | list[object], expected: int, training_rows: int) -> str:
    got = f"{len(items)} or more" if len(items) == expected + _MAX_SURPLUS else len(items)
    remedy = "Return one number for each row of test_X, however many it has."
    if len(items) == training_rows:
        remedy = "That is one for each row of train_X: predict the rows of test_X instead."
    elif any(isinstance(item, np.ndarray | list) and len(item) == expected for item in items[:3]):
        remedy = "They seem to be wrapped in a tuple or list: return the predictions alone."
    return f"expected {_counted(expected)}, got {got}. {remedy}"


def _counted(count: int) -> str:
    return f"{count} prediction{'' if count == 1 else 's'}"


def _number(item: object, index: int) -> float:
    if type(item) is float:
        return item
    value = item
    if isinstance(value, list | tuple | pd.Series) and len(value) == 1:
        (value,) = value
    if isinstance(value, np.ndarray) and value.size == 1:
        value = np.nan if np.ma.is_masked(value) else value.flat[0]
    if isinstance(value, Real | Decimal | np.bool_) and not isinstance(value, np.timedelta64):
        try:
            return float(value)
        except OverflowError:
            raise OutputError(f"prediction {index} is too large (counting from 0).") from None
    shown = reprlib.repr(item.item() if isinstance(item, np.generic) else item)
    raise OutputError(f"prediction {index} is {shown}, not a real number (counting from 0).")


def _require_finite(numbers: NDArray[np.float64]) -> None:
    wrong = np.flatnonzero(~np.isfinite(numbers))
    if len(wrong) == 0:
        return
    if np.isnan(numbers[wrong[0]]):
        what = "NaN"
        causes = "0/0, the log or root of a negative number, an empty cell, or a fit that diverged"
    else:
        what = "infinite"
        causes = "a division by zero, or a fit that diverged (try a smaller learning rate)"
    raise OutputError(
        f"prediction {wrong[0]} is {what} (counting from 0; {len(wrong)} of {len(numbers)} not "
        f"finite). The usual causes are {causes}."
    )
