"""A long list, a page at a time."""

from dataclasses import dataclass
from math import ceil
from typing import Generic, TypeVar

PAGE_SIZE = 50

Item = TypeVar("Item")


@dataclass(frozen=True)
class Page(Generic[Item]):
    rows: list[Item]
    total: int
    number: int

    @property
    def pages(self) -> int:
        return max(1, ceil(self.total / PAGE_SIZE))


def rows_before(page: int) -> int:
    return (page - 1) * PAGE_SIZE
