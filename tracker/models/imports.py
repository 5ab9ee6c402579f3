"""Each import of a file, and what it takes to run it later, know its rows again and undo it."""

from enum import StrEnum

from django.db import models

from tracker.method import limits
from tracker.models.base import Authored, JsonColumn, choices
from tracker.models.hypothesis import Hypothesis
from tracker.models.workspace import User


class ImportStatus(StrEnum):
    WAITING = "waiting"
    RUNNING = "running"
    DONE = "done"
    FAILED = "failed"
    UNDONE = "undone"


UNDER_WAY = (ImportStatus.WAITING, ImportStatus.RUNNING)


class Import(Authored):
    # Null for the command.
    user = models.ForeignKey(User, models.PROTECT, null=True, blank=True, related_name="+")
    file_name = models.CharField(max_length=limits.NAME_CHARS)
    options: JsonColumn[dict[str, object]] = models.JSONField(default=dict)
    status = models.CharField(max_length=8, choices=choices(ImportStatus))
    done = models.PositiveIntegerField(default=0)
    total = models.PositiveIntegerField(default=0)
    # When it last showed a sign of life.
    updated_at = models.DateTimeField()
    # What it added, or why it failed.
    summary = models.TextField(default="")
    notes: JsonColumn[list[str]] = models.JSONField(default=list)
    # For an export that filled an empty workspace: how many events it brought.
    filled_with = models.BigIntegerField(null=True, blank=True)

    class Meta:
        indexes = [models.Index(fields=["workspace", "created_at"], name="import_by_time")]

    def __str__(self) -> str:
        return self.file_name

    @property
    def is_under_way(self) -> bool:
        return self.status in UNDER_WAY


class UploadPiece(models.Model):
    """The file waits here, since the worker may be on another machine."""

    run = models.ForeignKey(Import, models.CASCADE, related_name="pieces")
    data = models.BinaryField()

    def __str__(self) -> str:
        return f"Piece of {self.run_id}"


class ImportedItem(models.Model):
    """A hypothesis that an import added, or concluded."""

    run = models.ForeignKey(Import, models.CASCADE, related_name="items")
    hypothesis = models.ForeignKey(Hypothesis, models.CASCADE, related_name="+")
    # Any event of another action means that it has been worked on since.
    action_id = models.UUIDField()
    only_concluded = models.BooleanField(default=False)
    # Of its cells, which no mapping changes; of the forecast, which no outcome changes; and of
    # everything as it was read.
    cells_hash = models.CharField(max_length=64, null=True, db_index=True)
    forecast_hash = models.CharField(max_length=64, null=True, db_index=True)
    reading_hash = models.CharField(max_length=64, null=True)

    def __str__(self) -> str:
        return f"{self.hypothesis_id} in {self.run_id}"
