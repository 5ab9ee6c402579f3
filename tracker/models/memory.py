"""What recall searches: one row for each verdict, lesson and insight.

The full-text index over `text` is made by a migration, differently on each database.
"""

from django.db import models

from tracker.method import limits
from tracker.models.workspace import Workspace


class Memory(models.Model):
    workspace = models.ForeignKey(Workspace, models.CASCADE, related_name="+")
    kind = models.CharField(max_length=16)
    about = models.UUIDField(unique=True)
    channel = models.CharField(max_length=limits.LABEL_CHARS, null=True)
    text = models.TextField()
    # {text, statement, is_warning}, as it is shown.
    lead = models.JSONField()
    created_at = models.DateTimeField()

    class Meta:
        verbose_name_plural = "memories"

    def __str__(self) -> str:
        return f"{self.kind} {self.about}"
