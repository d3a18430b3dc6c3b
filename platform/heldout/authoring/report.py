"""What `check` answers with."""

from dataclasses import dataclass, field
from typing import Literal

from pydantic import BaseModel, ConfigDict, Field, InstanceOf, computed_field
from pydantic.json_schema import SkipJsonSchema

from heldout.catalog.challenge import Challenge
from heldout.catalog.config_file import CONFIG_FILE
from heldout.catalog.problems import Problem


class Figures(BaseModel):
    """Measured on the hidden rows, so for instructors only. None: it could not be measured."""

    metric: str | None = None
    target: float | None = None
    rows: dict[str, int] = {}  # by split
    starter: float | None = None
    baseline: float | None = None
    reference: float | None = None
    reference_seconds: float | None = None
    reference_practice: float | None = None
    reference_final: float | None = None
    chance_of_missing_target: float | None = None
    chance_of_passing_ceiling: float | None = None
    calibrated_final_target: float | None = None


class CheckReport(BaseModel):
    model_config = ConfigDict(frozen=True)

    slug: str
    problems: list[Problem]
    figures: Figures
    # There when the folder loads, even if it fails the checks. Never serialised.
    challenge: SkipJsonSchema[InstanceOf[Challenge] | None] = Field(None, exclude=True, repr=False)

    @computed_field  # type: ignore[prop-decorator]
    @property
    def ok(self) -> bool:
        return all(problem.severity != "error" for problem in self.problems)


@dataclass
class Findings:
    """What the checks have found so far."""

    problems: list[Problem] = field(default_factory=list)
    figures: Figures = field(default_factory=Figures)
    key_lines: dict[str, int | None] = field(default_factory=dict)  # in challenge.toml

    def error(self, file: str, message: str, line: int | None = None) -> None:
        self.problems.append(Problem(file, message, "error", line))

    def warn(self, file: str, message: str, line: int | None = None) -> None:
        self.problems.append(Problem(file, message, "warning", line))

    def about_key(
        self, key: str, message: str, severity: Literal["error", "warning"] = "warning"
    ) -> None:
        self.problems.append(Problem(CONFIG_FILE, message, severity, self.key_lines.get(key)))

    def has_error_in(self, file: str) -> bool:
        return any(p.file == file and p.severity == "error" for p in self.problems)

    def report(self, slug: str, challenge: Challenge | None) -> CheckReport:
        problems = sorted(self.problems, key=lambda problem: problem.severity != "error")
        return CheckReport(slug=slug, problems=problems, figures=self.figures, challenge=challenge)
