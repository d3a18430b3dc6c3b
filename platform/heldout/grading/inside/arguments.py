"""Hands `predict` its rows: plain lists, unless a parameter's annotation asks for another type."""

import inspect
import re
from collections.abc import Callable
from contextlib import suppress
from types import ModuleType
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from heldout.grading.inside.advice import NO_PREDICT, SIGNATURE, ContractError
from heldout.grading.inside.wire import Request, Words

# Read from the annotation's text, so that one whose name was never imported still counts.
_WANTED_TYPE = re.compile(
    r"(?:(?:\w+\.)*(?:Optional|Union|Annotated)\[|None \| |<built-in function |['\"])*"
    r"(?:\w+\.)*(ndarray|NDArray|array|DataFrame|Series)\b"
)


def find_predict(module: ModuleType) -> Callable[..., object]:
    predict: Callable[..., object] | None = getattr(module, "predict", None)
    if not callable(predict):
        raise ContractError(NO_PREDICT)
    return predict


def build_arguments(
    predict: Callable[..., object], module: ModuleType, request: Request, buffers: list[memoryview]
) -> list[object]:
    """train_X, train_y and test_X. Arrays and frames use the buffers without copying them."""
    train, labels, test = (np.frombuffer(buffer, dtype=np.float64) for buffer in buffers)
    columns = request["columns"]
    for_train, for_labels, for_test = _wanted_types(predict, module)
    return [
        _features(train.reshape(-1, len(columns)), columns, request["train_words"], for_train),
        _labels(labels, request["label"], for_labels),
        _features(test.reshape(-1, len(columns)), columns, request["test_words"], for_test),
    ]


def _wanted_types(predict: Callable[..., object], module: ModuleType) -> list[str]:
    signature = inspect.signature(predict)
    try:
        signature.bind(None, None, None)
    except TypeError:
        raise ContractError(
            f"predict must take three arguments, as in `{SIGNATURE}`. Yours takes {signature}."
        ) from None
    annotations = [parameter.annotation for parameter in signature.parameters.values()]
    return [_wanted_type(annotation, module) for annotation in [*annotations, None, None][:3]]


def _wanted_type(annotation: object, module: ModuleType) -> str:
    if isinstance(annotation, str):
        with suppress(Exception):
            annotation = eval(annotation, vars(module))
    text = annotation if isinstance(annotation, str) else inspect.formatannotation(annotation)
    match = _WANTED_TYPE.match(text)
    if match is None:
        return "list"
    return match[1] if match[1] in ("DataFrame", "Series") else "ndarray"


def _features(
    numbers: NDArray[np.float64], columns: tuple[str, ...], words: Words, wanted: str
) -> object:
    texts = {column: _spelt_out(numbers[:, column], known) for column, known in words}
    if wanted in ("DataFrame", "Series"):
        frame = pd.DataFrame(numbers, columns=list(columns), copy=False)
        for column, text in texts.items():
            frame[columns[column]] = pd.Series(text, dtype="str")
        if wanted == "DataFrame":
            return frame
        if len(columns) > 1:
            raise ContractError(
                f"The rows have {len(columns)} columns, which a pd.Series cannot hold. "
                "Annotate train_X and test_X as pd.DataFrame."
            )
        return frame[columns[0]]
    cells: NDArray[Any] = numbers.astype(object) if texts else numbers
    for column, text in texts.items():
        cells[:, column] = text
    return cells if wanted == "ndarray" else cells.tolist()


def _spelt_out(indices: NDArray[np.float64], known: tuple[str, ...]) -> NDArray[np.object_]:
    choices = np.array([*known, np.nan], dtype=object)
    return choices[np.where(np.isnan(indices), len(known), indices).astype(np.intp)]


def _labels(labels: NDArray[np.float64], name: str, wanted: str) -> object:
    if wanted == "Series":
        return pd.Series(labels, name=name, copy=False)
    if wanted == "DataFrame":
        return pd.DataFrame({name: labels})
    return labels if wanted == "ndarray" else labels.tolist()
