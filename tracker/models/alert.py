from django.db import models

from tracker.method.alerts import OnAlert
from tracker.models.base import Authored, JsonColumn, choices
from tracker.models.investigation import Investigation
from tracker.models.key import ApiKey
from tracker.models.workspace import Workspace


class Alert(Authored):
    """A monitor's group of alerts, from when it opened an investigation."""

    investigation = models.OneToOneField(Investigation, models.CASCADE, related_name="+")
    sender = models.CharField(max_length=16)
    # These three are hashes, since a sender's own names for them have no limit.
    group = models.CharField(max_length=64)
    signature = models.CharField(max_length=64)
    message_ids: JsonColumn[list[str]] = models.JSONField(default=list)
    # In a line, what its latest report said.
    state = models.TextField()
    # When its latest alert began, by the sender's clock.
    last_start = models.DateTimeField(null=True, blank=True)
    last_seen_at = models.DateTimeField()
    last_logged_at = models.DateTimeField()
    fired_again_at = models.DateTimeField(null=True, blank=True)
    resolved_at = models.DateTimeField(null=True, blank=True)
    reports = models.PositiveIntegerField(default=1)
    logged = models.PositiveIntegerField(default=1)
    # What started by itself, or else why it didn't.
    started = models.CharField(max_length=8, choices=choices(OnAlert), null=True, blank=True)
    not_started_reason = models.TextField(null=True, blank=True)

    class Meta:
        indexes = [
            models.Index(fields=["workspace", "group", "created_at"], name="alert_by_group"),
            models.Index(fields=["workspace", "created_at"], name="alert_by_time"),
        ]

    def __str__(self) -> str:
        return f"Alert from {self.sender}"


class PagerDutyConnection(models.Model):
    """PagerDuty signs its messages in place of sending a key, so one is kept for it here."""

    workspace = models.OneToOneField(Workspace, models.CASCADE, related_name="+")
    key = models.OneToOneField(ApiKey, models.CASCADE, related_name="+")
    sealed_secret = models.TextField()

    def __str__(self) -> str:
        return f"PagerDuty in {self.workspace}"
