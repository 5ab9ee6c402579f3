"""What each author has yet to look at, and what they have let stand."""

from django.db import models

from tracker.method import limits
from tracker.models.event import Event
from tracker.models.hypothesis import Hypothesis
from tracker.models.workspace import Workspace


class InboxItem(models.Model):
    event = models.OneToOneField(Event, models.CASCADE, primary_key=True, related_name="+")
    workspace = models.ForeignKey(Workspace, models.CASCADE, db_index=False, related_name="+")
    hypothesis = models.ForeignKey(Hypothesis, models.CASCADE, db_index=False, related_name="+")
    recipient = models.CharField(max_length=limits.NAME_CHARS)
    priority = models.PositiveSmallIntegerField()
    read_at = models.DateTimeField(null=True, blank=True)

    class Meta:
        indexes = [
            models.Index(fields=["workspace", "recipient", "read_at"], name="inbox_by_recipient"),
            models.Index(
                fields=["workspace", "recipient", "priority", "event"],
                condition=models.Q(read_at=None),
                name="unread_by_recipient",
            ),
            models.Index(
                fields=["workspace", "priority", "event"],
                condition=models.Q(read_at=None),
                name="unread_by_priority",
            ),
            models.Index(fields=["hypothesis", "read_at"], name="inbox_by_hypothesis"),
        ]

    def __str__(self) -> str:
        return f"Event {self.event_id} for {self.recipient}"


class AcknowledgedFlag(models.Model):
    """A heartbeat row that someone looked at and let stand, until what it rests on changes."""

    hypothesis = models.ForeignKey(Hypothesis, models.CASCADE, db_index=False, related_name="+")
    step = models.CharField(max_length=16)
    # The summed versions of the hypotheses behind the row when it was acknowledged.
    state = models.PositiveBigIntegerField()

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["hypothesis", "step"], name="acknowledged_once")
        ]

    def __str__(self) -> str:
        return f"{self.step} on {self.hypothesis_id}"
