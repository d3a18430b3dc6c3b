"""The server's settings. Each is an environment variable: HELDOUT_ and its name in capitals."""

import os
import socket
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import Field, ValidationError, ValidationInfo, field_validator
from pydantic_settings import BaseSettings, NoDecode, SettingsConfigDict

from heldout.errors import InvalidError
from heldout.paths import BUNDLED_CHALLENGES, DEFAULT_DATA


class Settings(BaseSettings):
    model_config = SettingsConfigDict(env_prefix="HELDOUT_", env_ignore_empty=True)

    data: Path = DEFAULT_DATA
    database_url: Annotated[str | None, Field(repr=False)] = None
    challenges: Annotated[list[Path], NoDecode] = []
    bundled_challenges: bool = True
    sources: Path | None = None

    host: str = "127.0.0.1"
    port: Annotated[int, Field(ge=0, le=65535)] = 8000
    public_url: Annotated[str, Field(pattern=r"^https?://[^/\s]+/?$")] | None = None
    trusted_proxies: str = "127.0.0.1,::1"
    signup: Literal["auto", "open", "code", "closed"] = "auto"

    submissions_per_day: Annotated[int, Field(ge=1)] = 50
    runs_per_minute: Annotated[int, Field(ge=1)] = 30
    queue_limit: Annotated[int, Field(ge=1)] = 10_000
    cores: Annotated[int, Field(ge=1)] | None = None
    serve_grades: bool = True
    keep_runs_days: Annotated[int, Field(ge=1, le=36_500)] = 7
    metrics_token: Annotated[str | None, Field(min_length=16, repr=False)] = None

    @field_validator("challenges", mode="before")
    @classmethod
    def _split_like_path(cls, value: Any) -> Any:
        return value.split(os.pathsep) if isinstance(value, str) else value

    @field_validator("serve_grades")
    @classmethod
    def _someone_must_grade(cls, grades: bool, others: ValidationInfo) -> bool:
        if not grades and not others.data.get("database_url"):
            raise ValueError("without HELDOUT_DATABASE_URL there are no workers to grade instead")
        return grades

    @property
    def url(self) -> str:
        """For links that are printed, where no request says what users call the site."""
        host = socket.gethostname() if self.host in ("0.0.0.0", "::") else self.host
        host = f"[{host}]" if ":" in host else host
        return (self.public_url or f"http://{host}:{self.port}").rstrip("/")

    @property
    def challenge_directories(self) -> list[Path]:
        return [BUNDLED_CHALLENGES] * self.bundled_challenges + self.challenges


def read_settings(**options: Any) -> Settings:
    """The environment, overridden by those command-line options that were given."""
    try:
        return Settings(
            **{name: value for name, value in options.items() if value not in (None, ())}
        )
    except ValidationError as error:
        first = error.errors()[0]
        cause = first["msg"].removeprefix("Value error, ")
        raise InvalidError(f"HELDOUT_{str(first['loc'][0]).upper()}: {cause}.") from error
