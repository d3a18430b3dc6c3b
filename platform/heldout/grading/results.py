"""What grading answers with."""

from enum import StrEnum
from typing import ClassVar

from pydantic import BaseModel


class Verdict(StrEnum):
    PASSED = "passed"
    BELOW_TARGET = "below_target"
    HELD = "held"
    ERROR = "error"
    INVALID_OUTPUT = "invalid_output"
    TIME_LIMIT = "time_limit"
    MEMORY_LIMIT = "memory_limit"
    GRADER_FAULT = "grader_fault"


class Grade(BaseModel):
    """A result on hidden rows. Nothing in it was produced by the code while it saw them."""

    verdict: Verdict
    score: float | None = None  # exact; learners see `Metric.shown(score)`
    message: str
    line: int | None = None  # of the learner's code, when one is to blame
    ran: ClassVar[bool] = True


class Refusal(Grade):
    """Of code that was read and never run, which costs no attempt."""

    ran = False


class Finding(BaseModel):
    kind: str
    text: str


class Fit(BaseModel):
    """A sample of the validation rows, for the predicted-against-actual and residual plots."""

    actual: list[float]
    predicted: list[float]


class Curve(BaseModel):
    """The model along its only feature, reaching past the training range on both sides."""

    x: list[float]
    y: list[float]


class Reliance(BaseModel):
    """How far the predictions move, in the label's units, when only this column varies."""

    column: str
    effect: float


class Forecast(BaseModel):
    """Consecutive validation rows of a series; `step` counts training rows from 0."""

    step: list[int]
    actual: list[float]
    predicted: list[float]


class Report(BaseModel):
    """A practice run: everything in it comes from training rows."""

    verdict: Verdict
    score: float | None = None  # on validation rows, in the challenge's metric
    message: str
    line: int | None = None
    stdout: str = ""
    stdout_cut: bool = False
    traceback: str = ""
    figures: list[str] = []  # base64 PNG
    method: str = ""  # how the rows were split, in words
    training: dict[str, float] = {}  # by metric name: the challenge's, r2, mse, rmse and mae
    validation: dict[str, float] = {}
    folds: list[float] = []  # empty when one split was used
    diagnosis: list[Finding] = []
    fit: Fit | None = None
    curve: Curve | None = None
    reliance: list[Reliance] = []
    forecast: Forecast | None = None
