"""The bytes that cross between the grader and a call of `predict`.

In: a JSON `Request`, then training features, training labels and test features as raw float64.
Out: one line of JSON, then the PNG figures whose sizes it lists, then the predictions as float64.
"""

import json
from collections.abc import Sequence
from typing import Literal, TypedDict

ENTRY = "heldout.grading.inside.confined:serve"
FILENAME = "solution.py"

MAX_MESSAGE_CHARACTERS = 1_000
MAX_TRACEBACK_CHARACTERS = 8_000
MAX_HEADER_BYTES = 64 * 1024  # JSON may spend six bytes on a character
MAX_FIGURES = 6
MAX_FIGURE_BYTES = 512 * 1024
MAX_FIGURE_PIXELS = 1_400  # on the longer side

Words = list[tuple[int, tuple[str, ...]]]  # column position, and what its numbers stand for


class Request(TypedDict):
    code: str
    columns: tuple[str, ...]
    label: str
    train_words: Words
    test_words: Words
    draw_figures: bool


class Complaint(TypedDict):
    """Why a call has no predictions."""

    verdict: Literal["error", "invalid_output", "memory_limit"]
    message: str
    line: int | None
    traceback: str


def pack_reply(
    complaint: Complaint | None, figures: Sequence[bytes], predictions: bytes | memoryview
) -> bytes:
    header = {"complaint": complaint, "figure_sizes": [len(figure) for figure in figures]}
    line = json.dumps(header, ensure_ascii=False).encode(errors="replace")  # lone surrogates
    return b"".join([line, b"\n", *figures, predictions])


def shortened(text: str, limit: int) -> str:
    """Both ends of a long text: an error's name is at one and its point often at the other."""
    if len(text) <= limit:
        return text
    half = (limit - 3) // 2
    return f"{text[:half]} … {text[-half:]}"
