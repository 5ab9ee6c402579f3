"""What search and recall read: see `method/entries.py`.

A migration makes the full-text index over `terms`. On SQLite triggers keep it current, and a
later migration that rebuilds this table must make them again.
"""

from django.db import models

from tracker.method import limits
from tracker.method.terms import Kind
from tracker.models.base import choices
from tracker.models.workspace import Workspace


class SearchEntry(models.Model):
    workspace = models.ForeignKey(Workspace, models.CASCADE, related_name="+", db_index=False)
    kind = models.CharField(max_length=16, choices=choices(Kind))
    # The id of the row that it comes from.
    about = models.UUIDField(db_index=True)
    hypothesis_id = models.UUIDField(null=True)
    investigation_id = models.UUIDField(null=True)
    created_at = models.DateTimeField()
    # These two are set on what recall offers. A lead is {text, statement, is_warning}.
    channel = models.CharField(max_length=limits.LABEL_CHARS, null=True)
    lead = models.JSONField(null=True)
    terms = models.TextField()
    text = models.TextField()

    class Meta:
        verbose_name_plural = "search entries"

    def __str__(self) -> str:
        return f"{self.kind} {self.about}"
