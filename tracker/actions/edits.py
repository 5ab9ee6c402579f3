"""Applying a caller's changes to a row."""

from collections.abc import Collection
from typing import Any

from pydantic import BaseModel

from tracker.method.errors import Conflict
from tracker.method.events.base import Change


def check_version(current: int, expected: int | None) -> None:
    if expected is not None and expected != current:
        raise Conflict(
            f"This has changed since you read it: it is at version {current}, not {expected}. "
            "Read it again, then repeat your change."
        )


def input_values(
    given: BaseModel, model: type[BaseModel], *, but: Collection[str] = (), only_set: bool = False
) -> dict[str, Any]:
    """Every field of `model` except those named, so that a new field is never dropped in silence.

    A door's subclass of `model` may have more, such as `created_by`.
    """
    names = set(model.model_fields) - {"expected_version", *but}
    return given.model_dump(include=names, exclude_unset=only_set)


def assign(row: Any, values: dict[str, Any]) -> dict[str, Any]:
    """Sets `values` on `row`, and returns a `Change` for each one that differed."""
    changes = {
        name: Change(old=getattr(row, name), new=value)
        for name, value in values.items()
        if getattr(row, name) != value
    }
    for name, change in changes.items():
        setattr(row, name, change.new)
    return changes
