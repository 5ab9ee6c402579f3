"""What each reader has yet to look at, and what they have let stand."""

from django.db import models

from tracker.method import limits
from tracker.method.notifications import Asked
from tracker.models.base import choices
from tracker.models.event import Event
from tracker.models.hypothesis import Hypothesis
from tracker.models.workspace import Workspace


class InboxItem(models.Model):
    """One event for one recipient. It is about a hypothesis, an investigation or both."""

    event = models.ForeignKey(Event, models.CASCADE, db_index=False, related_name="+")
    workspace = models.ForeignKey(Workspace, models.CASCADE, db_index=False, related_name="+")
    hypothesis = models.ForeignKey(
        Hypothesis, models.CASCADE, null=True, blank=True, db_index=False, related_name="+"
    )
    investigation = models.ForeignKey(
        "Investigation",
        models.CASCADE,
        null=True,
        blank=True,
        default=None,
        db_index=False,
        related_name="+",
    )
    recipient = models.CharField(max_length=limits.NAME_CHARS)
    # Set where it is for this recipient in particular, and not news of what they follow.
    asked = models.CharField(
        max_length=20, choices=choices(Asked), null=True, blank=True, default=None
    )
    # The recipient owned the hypothesis when it was delivered.
    is_own = models.BooleanField(default=True)
    priority = models.PositiveSmallIntegerField()
    read_at = models.DateTimeField(null=True, blank=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["event", "recipient"], name="delivered_once"),
            models.CheckConstraint(
                name="inbox_item_has_subject",
                condition=~models.Q(hypothesis=None, investigation=None),
            ),
        ]
        indexes = [
            # With all that a count of unread items looks at, so that it needn't read the table.
            models.Index(
                fields=["workspace", "recipient", "read_at", "is_own", "asked", "hypothesis"],
                name="inbox_by_recipient",
            ),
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
            models.Index(
                fields=["investigation", "read_at"],
                condition=models.Q(investigation__isnull=False),
                name="inbox_by_investigation",
            ),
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
