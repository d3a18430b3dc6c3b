"""What an instructor asks for, and what they are told."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from pydantic import BaseModel

from heldout.catalog.problems import Problem
from heldout.tables.options import DEFAULTS, Progress, ReadOptions
from heldout.tables.remarks import Remark

# Called with the name of each step as it starts.
Steps = Callable[[str], Progress]


@dataclass(frozen=True)
class Request:
    folder: Path
    table: Path
    label: str  # like every column here, a name or a position counting from 1
    metric: str = "r2"
    seed: int = 0
    window: int | None = None
    time: str | None = None
    drop: tuple[str, ...] = ()
    keep: tuple[str, ...] = ()
    reading: ReadOptions = DEFAULTS


class ColumnReading(BaseModel):
    name: str
    kind: str
    description: str
    empty_cells: int
    use: str  # "feature", "label", "time" or "left out"
    reason: str = ""


class Created(BaseModel):
    folder: Path
    slug: str
    label: str
    columns: list[ColumnReading]
    notes: list[Remark]
    rows: dict[str, int]
    metric: str
    baseline: float
    baseline_name: str
    reference: float
    reference_name: str
    target: float
    final_target: float | None
    ceiling: float | None
    warnings: list[Problem]
