"""What the reader says about a table: why it refuses, and what it assumed."""

from dataclasses import dataclass

from heldout.errors import InvalidError, TooLargeError
from heldout.tables import options


@dataclass(frozen=True)
class Remark:
    file: str
    text: str
    row: int | None = None  # as a spreadsheet numbers it
    column: str | None = None
    setting: str | None = None  # the field of `ReadOptions` that would settle it

    def __str__(self) -> str:
        row = f", row {self.row}" if self.row else ""
        column = f", column {quoted(self.column)}" if self.column else ""
        return f"{self.file}{row}{column}: {self.text}"


class TableError(InvalidError):
    """The table cannot be read without guessing."""

    def __init__(self, *faults: Remark) -> None:
        super().__init__("\n".join(map(str, faults)))
        self.faults = faults


def quoted(cell: str) -> str:
    return '"' + " ".join((cell if len(cell) <= 60 else f"{cell[:59]}…").splitlines()) + '"'


def refuse_above(file: str, amount: float, limit: int, unit: str) -> None:
    if amount > limit:
        raise TooLargeError(
            f"{file} has {amount:,.0f} {unit}; the limit is {limit:,}. Use a part of it."
        )


def check_shape(file: str, rows: int, columns: int) -> None:
    refuse_above(file, rows - 1, options.MAX_ROWS, "rows")
    refuse_above(file, columns, options.MAX_COLUMNS, "columns")
    refuse_above(file, (rows - 1) * columns, options.MAX_CELLS, "cells")
