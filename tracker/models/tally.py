from django.db import models

from tracker.method import limits
from tracker.method.tallies import Counted, Key
from tracker.models.base import choices
from tracker.models.workspace import Workspace


class Tally(models.Model):
    """A running total, so that no list or statistic counts rows. See `method/tallies.py`."""

    workspace = models.ForeignKey(Workspace, models.CASCADE, db_index=False, related_name="tallies")
    counted = models.CharField(max_length=20, choices=choices(Counted))
    name = models.CharField(max_length=limits.NAME_CHARS)
    channel = models.CharField(max_length=limits.LABEL_CHARS)
    status = models.CharField(max_length=16)
    count = models.BigIntegerField()

    class Meta:
        verbose_name_plural = "tallies"
        constraints = [
            models.UniqueConstraint(fields=["workspace", *Key._fields], name="tallied_once")
        ]

    def __str__(self) -> str:
        return f"{self.count} {self.counted}"
