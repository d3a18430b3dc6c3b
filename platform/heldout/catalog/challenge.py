"""A challenge, as loaded from a folder or from the database."""

import hashlib
from dataclasses import dataclass
from functools import cached_property

from pydantic import BaseModel, ConfigDict

from heldout.catalog.config import GRADING_KEYS, Config
from heldout.catalog.rows import Dataset
from heldout.errors import ConflictError


class Sheet(BaseModel):
    """Everything in a folder but its rows."""

    model_config = ConfigDict(frozen=True)

    config: Config
    starter: str
    statement: str = ""
    reference: str | None = None
    baseline: str | None = None
    generator: str | None = None


@dataclass(frozen=True, eq=False)
class Challenge:
    slug: str
    sheet: Sheet
    dataset: Dataset | None  # None until the source of a fetched challenge is there

    @property
    def config(self) -> Config:
        return self.sheet.config

    @property
    def rows(self) -> Dataset:
        if self.dataset is None:
            raise rows_missing(self.slug)
        return self.dataset

    @cached_property
    def digest(self) -> str:
        """The hash of all that decides a grade; wording does not change it."""
        rules = self.config.model_dump_json(include=set(GRADING_KEYS))
        rows = self.dataset.digest if self.dataset else ""
        return hashlib.sha256(f"{rules}{rows}".encode()).hexdigest()


def rows_missing(slug: str) -> ConflictError:
    return ConflictError(
        f"{slug} has no rows yet: an instructor fetches them with `heldout challenge fetch`."
    )
