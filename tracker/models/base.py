"""Pieces that several tables share."""

from collections.abc import Iterable
from typing import TYPE_CHECKING, TypeVar
from uuid import UUID

import uuid6
from django.db import models

from tracker.method import limits

Stored = TypeVar("Stored")
if TYPE_CHECKING:
    # Replace such a value and never change it in place, or the change won't be noticed and saved.
    JsonColumn = models.JSONField[Stored, Stored]
else:
    JsonColumn = models.JSONField


def new_id() -> UUID:
    # Time-ordered ids keep inserts at the end of each index.
    return UUID(int=uuid6.uuid7().int)


def choices(values: Iterable[str]) -> list[tuple[str, str]]:
    return [(str(value), value.replace("_", " ").capitalize()) for value in values]


def one_of(name: str, field: str, values: Iterable[str]) -> models.CheckConstraint:
    allowed = [str(value) for value in values]
    return models.CheckConstraint(name=name, condition=models.Q(**{f"{field}__in": allowed}))


def probabilities(name: str, *fields: str) -> models.CheckConstraint:
    in_range = {f"{field}__range": (0, 1) for field in fields}
    return models.CheckConstraint(name=name, condition=models.Q(**in_range))


class Authored(models.Model):
    """A row of the record. Actions set its time, so that imports can keep the original."""

    id = models.UUIDField(primary_key=True, default=new_id, editable=False)
    workspace = models.ForeignKey("tracker.Workspace", models.CASCADE, db_index=False)
    created_by = models.CharField(max_length=limits.NAME_CHARS)
    created_at = models.DateTimeField()

    class Meta:
        abstract = True
