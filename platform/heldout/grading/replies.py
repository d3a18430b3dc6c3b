"""Reads the outcome of a call. The learner's code may have chosen every byte of it."""

import signal
import struct
from dataclasses import dataclass
from typing import Annotated, Literal

import numpy as np
from pydantic import BaseModel, ConfigDict, Field

from heldout.catalog.config import Config
from heldout.catalog.rows import Floats
from heldout.grading.inside import wire
from heldout.grading.inside.loading import source_lines
from heldout.grading.results import Verdict
from heldout.grading.text import storable
from heldout_sandbox.job import Ending, Outcome

_PNG_START = b"\x89PNG\r\n\x1a\n\x00\x00\x00\rIHDR"
_PNG_END = b"\x00\x00\x00\x00IEND\xaeB`\x82"
_MAX_FRAMES = 30


@dataclass(frozen=True)
class Failure:
    """Why there are no predictions. After a call on hidden rows, only `verdict` may be shown."""

    verdict: Verdict
    message: str
    line: int | None = None
    traceback: str = ""


@dataclass(frozen=True)
class Reply:
    answer: Floats | Failure
    stdout: str = ""
    stdout_cut: bool = False
    figures: tuple[bytes, ...] = ()


class _Complaint(BaseModel):
    model_config = ConfigDict(strict=True)

    verdict: Literal["error", "invalid_output", "memory_limit"]
    message: str
    line: int | None
    traceback: str


class _Header(BaseModel):
    model_config = ConfigDict(strict=True)

    complaint: _Complaint | None
    figure_sizes: Annotated[
        list[Annotated[int, Field(gt=0, le=wire.MAX_FIGURE_BYTES)]],
        Field(max_length=wire.MAX_FIGURES),
    ]


_GARBLED = Failure(
    Verdict.ERROR,
    "The code ended without returning from predict in the ordinary way. "
    "Do not write to or close file descriptors that you did not open.",
)


def limit_message(verdict: Verdict, config: Config) -> str:
    if verdict is Verdict.TIME_LIMIT:
        return f"The code ran past the time limit of {config.time_limit_seconds:g} s."
    return f"The code ran out of memory: the limit is {config.memory_limit_mb} MB."


def read_reply(outcome: Outcome, expected: int, code: str, config: Config) -> Reply:
    figures: tuple[bytes, ...] = ()
    answer: Floats | Failure
    if outcome.ending is Ending.RETURNED:
        answer, figures = _read_result(outcome.result, expected, code, config)
    elif outcome.ending is Ending.TIME_LIMIT:
        answer = _time_limit(outcome, code, config)
    elif outcome.ending is Ending.MEMORY_LIMIT:
        answer = Failure(Verdict.MEMORY_LIMIT, limit_message(Verdict.MEMORY_LIMIT, config))
    else:
        answer = _death(outcome.exit_status)
    stdout = storable(outcome.output.decode(errors="replace"))
    return Reply(answer, stdout, outcome.output_cut, figures)


def _read_result(
    result: bytes, expected: int, code: str, config: Config
) -> tuple[Floats | Failure, tuple[bytes, ...]]:
    try:
        start = result.index(b"\n", 0, wire.MAX_HEADER_BYTES) + 1
        header = _Header.model_validate_json(result[:start])
    except ValueError:
        return _GARBLED, ()
    images = []
    for size in header.figure_sizes:
        images.append(result[start : start + size])
        start += size
    figures = tuple(filter(_is_modest_png, images))
    if header.complaint is not None:
        return _failure(header.complaint, code, config), figures
    if len(result) - start != expected * np.float64().itemsize:
        return _GARBLED, figures
    predictions = np.frombuffer(result, dtype=np.float64, offset=start)
    return (predictions if np.isfinite(predictions).all() else _GARBLED), figures


def _is_modest_png(image: bytes) -> bool:
    """Judged by its frame alone: no image decoder runs in the server."""
    if not (image.startswith(_PNG_START) and image.endswith(_PNG_END)):
        return False
    sides = struct.unpack_from(">II", image, len(_PNG_START))
    return all(0 < side <= wire.MAX_FIGURE_PIXELS for side in sides)


def _failure(complaint: _Complaint, code: str, config: Config) -> Failure:
    verdict = Verdict(complaint.verdict)
    line = complaint.line if 0 < (complaint.line or 0) <= len(source_lines(code)) else None
    message = storable(wire.shortened(complaint.message, wire.MAX_MESSAGE_CHARACTERS))
    if line is not None:
        message = f"On line {line}: {message}"
    if verdict is Verdict.MEMORY_LIMIT:
        message = f"{limit_message(verdict, config)} {message}"
    traceback = storable(wire.shortened(complaint.traceback, wire.MAX_TRACEBACK_CHARACTERS))
    return Failure(verdict, message, line, traceback)


def _time_limit(outcome: Outcome, code: str, config: Config) -> Failure:
    message = limit_message(Verdict.TIME_LIMIT, config)
    lines = source_lines(code)
    frames = [
        frame
        for frame in outcome.stack
        if frame.filename == wire.FILENAME and 0 < frame.line <= len(lines)
    ][-_MAX_FRAMES:]
    if not frames:
        return Failure(Verdict.TIME_LIMIT, message)
    traceback = "Running at the time limit (most recent call last):\n" + "".join(
        f'  File "{wire.FILENAME}", line {frame.line}, in {frame.function}\n'
        f"    {lines[frame.line - 1].strip()}\n"
        for frame in frames
    )
    line = frames[-1].line
    return Failure(
        Verdict.TIME_LIMIT,
        f"{message} It was on line {line}: look for a loop that never ends, or do less work.",
        line,
        storable(wire.shortened(traceback, wire.MAX_TRACEBACK_CHARACTERS)),
    )


def _death(exit_status: int | None) -> Failure:
    if exit_status is None:
        return _GARBLED
    if exit_status >= 0:
        return Failure(
            Verdict.ERROR,
            f"The code exited (status {exit_status}) before predict returned. "
            "Do not exit: return the predictions.",
        )
    names = {-known.value: known.name for known in signal.Signals}
    cause = names.get(exit_status, f"signal {-exit_status}")
    return Failure(Verdict.ERROR, f"The code crashed Python ({cause}) before predict returned.")
