"""The log. Rows are added in the transaction of the change they describe, and never edited."""

from enum import StrEnum
from functools import cached_property

from django.db import models

from tracker.method import limits
from tracker.method.events import read_payload
from tracker.method.events.base import Payload
from tracker.models.base import choices, new_id
from tracker.models.hypothesis import Hypothesis
from tracker.models.subject import Subject
from tracker.models.workspace import Workspace


class CredentialKind(StrEnum):
    USER = "user"
    KEY = "key"
    COMMAND = "command"
    ANONYMOUS = "anonymous"


class LogEntry(models.Model):
    sequence = models.BigAutoField(primary_key=True)
    id = models.UUIDField(unique=True, default=new_id, editable=False)
    workspace = models.ForeignKey(Workspace, models.CASCADE, db_index=False)
    event_type = models.CharField(max_length=40)
    data = models.JSONField(default=dict)
    # Shared by the events that one action wrote. Null on those from release 1.0.0.
    action_id = models.UUIDField(null=True, blank=True, default=None, editable=False)
    created_by = models.CharField(max_length=limits.NAME_CHARS)
    # The username or key prefix, as text, so that the entry outlives the credential.
    credential_kind = models.CharField(max_length=16, choices=choices(CredentialKind))
    credential = models.CharField(max_length=limits.NAME_CHARS, null=True, blank=True)
    created_at = models.DateTimeField()

    class Meta:
        abstract = True

    def __str__(self) -> str:
        return f"{self.event_type} by {self.created_by}"

    @cached_property
    def payload(self) -> Payload:
        return read_payload(self.event_type, self.data)


class Event(LogEntry):
    """A change to the record, which the whole workspace can read."""

    hypothesis = models.ForeignKey(
        Hypothesis, models.CASCADE, null=True, blank=True, related_name="events", db_index=False
    )

    investigation = models.ForeignKey(
        "Investigation",
        models.CASCADE,
        null=True,
        blank=True,
        related_name="events",
        db_index=False,
    )

    class Meta:
        indexes = [
            models.Index(
                fields=["investigation", "sequence"],
                name="event_by_investigation",
                condition=models.Q(investigation__isnull=False),
            ),
            models.Index(
                fields=["hypothesis", "sequence"],
                name="event_by_hypothesis",
                condition=models.Q(hypothesis__isnull=False),
            ),
            models.Index(fields=["workspace", "sequence"], name="event_by_workspace"),
            models.Index(fields=["workspace", "created_by", "created_at"], name="event_by_author"),
            models.Index(
                fields=["workspace", "created_by", "event_type", "created_at"],
                condition=models.Q(hypothesis=None),
                name="event_about_no_hypothesis",
            ),
        ]

    @property
    def subject(self) -> Subject | None:
        return self.hypothesis or self.investigation


class AccessEvent(LogEntry):
    """Who got in, and what they changed or took out. Only admins read it; no export holds it."""

    # Null for a sign-in or a change of an account that is in no workspace.
    workspace = models.ForeignKey(  # type: ignore[assignment]
        Workspace, models.CASCADE, null=True, blank=True, db_index=False
    )

    class Meta:
        indexes = [
            models.Index(fields=["workspace", "sequence"], name="access_by_workspace"),
        ]
