"""What is to be sent out, and where to. No export holds any of it."""

from django.db import models
from django.utils import timezone

from tracker.method import limits
from tracker.method.deliveries import DeliveryStatus, MailKind
from tracker.method.webhooks import TEST, TOPICS, WebhookKind
from tracker.models.base import JsonColumn, choices, new_id, one_of
from tracker.models.event import Event
from tracker.models.hypothesis import Hypothesis
from tracker.models.workspace import User, Workspace


class Webhook(models.Model):
    id = models.UUIDField(primary_key=True, default=new_id, editable=False)
    workspace = models.ForeignKey(Workspace, models.CASCADE, related_name="webhooks")
    kind = models.CharField(max_length=8, choices=choices(WebhookKind))
    label = models.CharField(max_length=limits.NAME_CHARS, null=True, blank=True)
    host = models.CharField(max_length=limits.STATEMENT_CHARS)
    sealed_address = models.TextField()
    sealed_secret = models.TextField(null=True)
    events: JsonColumn[list[str]] = models.JSONField()
    channel = models.CharField(max_length=limits.LABEL_CHARS, null=True, blank=True)
    # Whoever last turned it on. It stops when they leave.
    owner = models.ForeignKey(User, models.PROTECT, null=True, blank=True, related_name="+")
    created_at = models.DateTimeField(default=timezone.now)
    # Set while it is off.
    off_reason = models.TextField(null=True, blank=True)
    # While a worker is sending to it, or it has asked for a pause.
    busy_until = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [one_of("webhook_kind", "kind", WebhookKind)]

    def __str__(self) -> str:
        return self.label or self.host

    @property
    def enabled(self) -> bool:
        return self.off_reason is None

    @property
    def owner_name(self) -> str | None:
        return self.owner.username if self.owner else None

    @property
    def events_in_words(self) -> list[str]:
        return [TOPICS.get(each, each) for each in self.events]


class Delivery(models.Model):
    """One message to a webhook, or one item of a mail. Its words are read when it is sent."""

    id = models.UUIDField(primary_key=True, default=new_id, editable=False)
    workspace = models.ForeignKey(Workspace, models.CASCADE, db_index=False, related_name="+")
    # Unchecked, so that removing a webhook can't fail an action that is under way.
    webhook = models.ForeignKey(
        Webhook,
        models.CASCADE,
        null=True,
        db_constraint=False,
        db_index=False,
        related_name="deliveries",
    )
    user = models.ForeignKey(User, models.CASCADE, null=True, db_index=False, related_name="+")
    mail_kind = models.CharField(max_length=16, choices=choices(MailKind), null=True)
    # Null in a webhook's test.
    event = models.ForeignKey(Event, models.CASCADE, null=True, related_name="+")
    # The sequence numbers of the action's other events that the webhook listens for.
    more_events: JsonColumn[list[int]] = models.JSONField(default=list)
    hypothesis = models.ForeignKey(Hypothesis, models.CASCADE, null=True, related_name="+")
    # The deadline, or the end of the digest's week.
    about_time = models.DateTimeField(null=True)
    # Keeps scheduled mail from being queued twice.
    occasion = models.CharField(max_length=100, null=True)
    # The id of the mail that it goes out in, from its first attempt on.
    mail_id = models.UUIDField(null=True)

    status = models.CharField(
        max_length=8, choices=choices(DeliveryStatus), default=DeliveryStatus.WAITING.value
    )
    attempts = models.PositiveIntegerField(default=0)
    # Null once it has ended.
    next_attempt_at = models.DateTimeField(null=True)
    last_attempt_at = models.DateTimeField(null=True)
    http_status = models.PositiveSmallIntegerField(null=True)
    detail = models.TextField(null=True)
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [
            one_of("delivery_status", "status", DeliveryStatus),
            models.UniqueConstraint(fields=["user", "workspace", "occasion"], name="mailed_once"),
        ]
        indexes = [
            models.Index(
                fields=["next_attempt_at"],
                condition=models.Q(next_attempt_at__isnull=False),
                name="delivery_by_next_attempt",
            ),
            models.Index(fields=["webhook", "next_attempt_at"], name="delivery_by_webhook"),
            models.Index(fields=["workspace", "created_at"], name="delivery_by_workspace"),
        ]

    def __str__(self) -> str:
        return f"Delivery {self.id}"

    @property
    def event_type(self) -> str:
        return self.event.event_type if self.event else TEST
