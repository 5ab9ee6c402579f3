from django.db import models
from django.utils.text import Truncator

from tracker.models.base import Authored
from tracker.models.hypothesis import Hypothesis


class Comment(Authored):
    """It has the id of the event that announced it, which is how programs know it."""

    hypothesis = models.ForeignKey(
        Hypothesis, models.CASCADE, related_name="comments", db_index=False
    )
    content = models.TextField()

    class Meta:
        indexes = [models.Index(fields=["hypothesis", "created_at"], name="comment_by_hypothesis")]

    def __str__(self) -> str:
        return Truncator(self.content).chars(80)
