"""The keys of challenge.toml."""

from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field

Text = Annotated[str, Field(min_length=1, max_length=2000)]
Sha256 = Annotated[str, Field(pattern="^[0-9a-f]{64}$")]


class _Strict(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)


class Source(_Strict):
    """Other people's data, from which `hidden/generate.py` makes the rows."""

    file: Annotated[str, Field(pattern=r"^\w[\w.-]*$")]
    sha256: Sha256
    url: Annotated[str, Field(pattern="^https?://")]
    credit: Text
    archive_member: str | None = None  # when `url` is a tar archive that holds the file
    archive_sha256: Sha256 | None = None
    offline_twin: str | None = None  # slug of a challenge that needs no download


class Config(_Strict):
    title: Annotated[str, Field(min_length=1, max_length=120)]
    label: Text
    target: float
    baseline: float
    points: Annotated[int, Field(ge=0, le=100_000)]

    metric: Literal["r2", "mse", "rmse", "mae", "mape"] = "r2"
    par: float | None = None
    ceiling: float | None = None
    final_target: float | None = None
    window: Annotated[int, Field(ge=1, le=100)] | None = None
    text_columns: tuple[Text, ...] = ()  # read as written, even if they look like numbers or dates
    time_limit_seconds: Annotated[float, Field(gt=0, le=600)] = 10.0
    memory_limit_mb: Annotated[int, Field(ge=64, le=65_536)] = 1024

    summary: str = ""
    category: Text = "Regression"
    difficulty: Literal["Easy", "Medium", "Hard"] = "Medium"
    minutes: Annotated[int, Field(ge=1)] = 20
    timed_run_minutes: Annotated[int, Field(ge=1, le=1440)] | None = None
    trail: Text = "More challenges"
    order: int = 1000  # across the site; a trail stands where its first challenge does
    baseline_name: Text = "baseline"
    teaches: tuple[Text, ...] = ()
    pitfalls: tuple[Text, ...] = ()
    hints: tuple[Text, ...] = ()
    related: tuple[str, ...] = ()

    seed: int | None = None  # that `hidden/generate.py` made the rows from
    source: Source | None = None


# Changing one of these can change a grade, so it makes a new version. The rest is wording.
GRADING_KEYS = frozenset(
    {
        "target",
        "points",
        "metric",
        "par",
        "ceiling",
        "final_target",
        "window",
        "time_limit_seconds",
        "memory_limit_mb",
    }
)
