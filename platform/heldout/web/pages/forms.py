"""What a form shows when it comes back: what was typed, and what is wrong beside each field."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Annotated

from fastapi import Form

from heldout.errors import HeldoutError
from heldout.web.context import Text
from heldout.web.statuses import status_of

# Give it the default "": an empty field then gets the service's message, not a failure page.
Typed = Annotated[Text, Form()]


class FormState:
    def __init__(self, **values: object) -> None:
        self.typed = values
        self.errors: dict[str, str] = {}  # by field; "" is the form as a whole
        self.status = 200

    @contextmanager
    def catching(self, field: str = "", **by_kind: type[HeldoutError]) -> Iterator[None]:
        """A failure ends the block, and shows beside the field named for its kind, or `field`."""
        try:
            yield
        except HeldoutError as error:
            blamed = (name for name, kind in by_kind.items() if isinstance(error, kind))
            self.errors[next(blamed, field)] = str(error)
            self.status = status_of(error)
