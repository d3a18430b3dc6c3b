"""What the lists' filter forms send. A field left alone arrives empty."""

from typing import Annotated, Literal

from fastapi import Query

from heldout.grading.results import Verdict
from heldout.records.tables import Role

Search = Annotated[str, Query(max_length=200)]
AnyVerdict = Verdict | Literal[""]
AnyRole = Role | Literal[""]
