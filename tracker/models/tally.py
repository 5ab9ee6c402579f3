from django.db import models

from tracker.method import limits
from tracker.models.workspace import Workspace


class Tally(models.Model):
    """How many hypotheses share a channel and a state, so that a list needn't count them."""

    workspace = models.ForeignKey(Workspace, models.CASCADE, db_index=False, related_name="tallies")
    # Empty for no channel, since a unique constraint would tell one null from another.
    channel = models.CharField(max_length=limits.LABEL_CHARS)
    status = models.CharField(max_length=16)
    is_archived = models.BooleanField()
    count = models.IntegerField()

    class Meta:
        verbose_name_plural = "tallies"
        constraints = [
            models.UniqueConstraint(
                fields=["workspace", "channel", "status", "is_archived"], name="tallied_once"
            )
        ]

    def __str__(self) -> str:
        return f"{self.count} {self.status}"
