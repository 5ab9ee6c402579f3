"""What every kind of source shares."""

import os
import time
from collections.abc import Sequence
from contextlib import suppress
from decimal import Decimal
from typing import Any

from tracker.method.errors import Conflict
from tracker.models import Source

# The number, and an excerpt of what it came from.
Measurement = tuple[float, str]
EXCERPT_LINES = 5


class CouldNotCheck(Conflict):
    """`for_operator` may name addresses, so it never reaches a board."""

    def __init__(self, reason: str, for_operator: object = "") -> None:
        super().__init__(reason)
        self.reason, self.for_operator = reason, str(for_operator)


class Deadline:
    def __init__(self, seconds: float) -> None:
        self.seconds, self._at = seconds, time.monotonic() + seconds

    @property
    def left(self) -> float:
        return max(0, self._at - time.monotonic())

    def missed(self) -> CouldNotCheck:
        return CouldNotCheck(f"no answer within {self.seconds:g} seconds.")

    def check(self) -> None:
        if not self.left:
            raise self.missed()


def unreachable(cause: object) -> CouldNotCheck:
    return CouldNotCheck("it could not be reached.", cause)


def first_cause(error: BaseException) -> BaseException:
    return first_cause(error.exceptions[0]) if isinstance(error, BaseExceptionGroup) else error


def secret_of(source: Source, *, required: bool = True) -> str | None:
    if not source.secret_variable:
        return None
    secret = os.environ.get(source.secret_variable)
    if required and not secret:
        raise CouldNotCheck("its secret is not set.", f"Set {source.secret_variable}.")
    return secret


def only_number(values: Sequence[Any]) -> float:
    """A refusal never quotes the answer, since predictions can still be changed after one."""
    if len(values) > 1:
        raise CouldNotCheck("there were several values where one was expected.")
    if not values or values[0] is None:
        raise CouldNotCheck("there is no data.")
    if isinstance(values[0], int | float | Decimal | str):
        with suppress(ValueError, OverflowError):
            return float(values[0])
    raise CouldNotCheck("the answer is not a number.")
