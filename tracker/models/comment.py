from django.db import models
from django.utils.text import Truncator

from tracker.models.subject import AboutSubject, one_subject


class Comment(AboutSubject):
    """It has the id of the event that announced it, which is how programs know it."""

    # Empty once it is deleted.
    content = models.TextField(blank=True)
    # A comment or a review.
    reply_to = models.UUIDField(null=True, blank=True, default=None)
    evidence = models.ForeignKey(
        "Evidence", models.CASCADE, null=True, blank=True, default=None, related_name="+"
    )
    # Not a foreign key: the comment outlives a check that is removed.
    check_id = models.UUIDField(null=True, blank=True, default=None)
    mentions = models.JSONField(default=list, blank=True)
    edited_at = models.DateTimeField(null=True, blank=True, default=None)
    deleted_at = models.DateTimeField(null=True, blank=True, default=None)

    class Meta:
        constraints = [one_subject("comment_has_subject")]

    def __str__(self) -> str:
        return Truncator(self.content).chars(80)
