"""What is wrong with a challenge folder, and where."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

from heldout.errors import InvalidError


@dataclass(frozen=True)
class Problem:
    file: str  # inside the folder, with forward slashes; "." is the folder itself
    message: str
    severity: Literal["error", "warning"] = "error"
    line: int | None = None  # of a text file, or the row of a table

    def __str__(self) -> str:
        place = self.file if self.line is None else f"{self.file}:{self.line}"
        return f"{place}: {self.message}"


class BrokenChallengeError(InvalidError):
    """The folder cannot be served. `problems` holds all that was found, warnings included."""

    def __init__(self, slug: str, problems: Iterable[Problem]) -> None:
        self.slug = slug
        self.problems = tuple(problems)
        errors = [f"\n  {problem}" for problem in self.problems if problem.severity == "error"]
        super().__init__(f"The challenge {slug} is broken:{''.join(errors)}")
