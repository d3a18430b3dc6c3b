"""One call of the learner's `predict`, from request bytes to reply bytes."""

import json
import sys
import traceback
from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from heldout.grading.inside.advice import SAVING_MEMORY, ContractError, advice_for
from heldout.grading.inside.arguments import build_arguments, find_predict
from heldout.grading.inside.figures import Gallery
from heldout.grading.inside.loading import load_module
from heldout.grading.inside.output import OutputError, as_predictions
from heldout.grading.inside.seeding import seeded
from heldout.grading.inside.tracebacks import blamed_line, format_traceback, headline
from heldout.grading.inside.wire import (
    MAX_MESSAGE_CHARACTERS,
    Complaint,
    Request,
    pack_reply,
    shortened,
)

_RECURSION_LIMIT = 1_100  # the usual thousand, and room for the frames beneath the learner's


def serve(inputs: list[memoryview], filename: str, short_of_memory: Callable[[], bool]) -> bytes:
    """`short_of_memory` is asked after an error: imports and threads fail in ways of their own."""
    request: Request = json.loads(bytes(inputs[0]))
    gallery = Gallery(request["draw_figures"])
    sys.setrecursionlimit(max(sys.getrecursionlimit(), _RECURSION_LIMIT))
    try:
        with seeded(), gallery.collecting():
            predictions = _predict(request, inputs[1:], filename)
    except KeyboardInterrupt:
        raise  # Ctrl+C ends local practice
    except BaseException as error:
        exhausted = isinstance(error, MemoryError) or short_of_memory()
        return pack_reply(_complaint(error, filename, exhausted), gallery.images, b"")
    return pack_reply(None, gallery.images, predictions.data)


def _predict(request: Request, buffers: list[memoryview], filename: str) -> NDArray[np.float64]:
    row_bytes = len(request["columns"]) * np.float64().itemsize
    training_rows, test_rows = buffers[0].nbytes // row_bytes, buffers[2].nbytes // row_bytes
    module = load_module(request["code"], filename)
    predict = find_predict(module)
    returned = predict(*build_arguments(predict, module, request, buffers))
    return as_predictions(returned, test_rows, training_rows)


def _complaint(error: BaseException, filename: str, exhausted: bool) -> Complaint:
    if isinstance(error, OutputError | ContractError):
        return Complaint(
            verdict="invalid_output" if isinstance(error, OutputError) else "error",
            message=shortened(str(error), MAX_MESSAGE_CHARACTERS),
            line=None,
            traceback="",
        )
    traceback.clear_frames(error.__traceback__)  # their variables may be what filled memory
    what = shortened(headline(error), MAX_MESSAGE_CHARACTERS // 2)
    advice = SAVING_MEMORY if exhausted else advice_for(error)
    return Complaint(
        verdict="memory_limit" if exhausted else "error",
        message=f"{what}\n{advice}".strip(),
        line=blamed_line(error, filename),
        traceback=format_traceback(error, filename),
    )
