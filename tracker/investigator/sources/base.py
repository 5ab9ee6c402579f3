"""What every kind of source shares."""

import os
from collections.abc import Awaitable, Callable, Sequence
from contextlib import suppress
from decimal import Decimal
from typing import Any

from anyio.from_thread import start_blocking_portal

from tracker.method.errors import CouldNotCheck
from tracker.models import Source

# The number, and an excerpt of what it came from.
Measured = tuple[float, str]


def wait_for(function: Callable[..., Awaitable[Any]], *arguments: Any) -> Any:
    """On a loop of its own, since the caller's thread may already have one."""
    with start_blocking_portal() as portal:
        return portal.call(function, *arguments)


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
