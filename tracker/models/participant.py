from django.db import models

from tracker.method import limits
from tracker.method.names import ParticipantKind
from tracker.models.base import choices, new_id, one_of
from tracker.models.key import ApiKey
from tracker.models.workspace import User, Workspace


class Participant(models.Model):
    """A name in a workspace: each member's, and each that is the author of an event."""

    id = models.UUIDField(primary_key=True, default=new_id, editable=False)
    workspace = models.ForeignKey(
        Workspace, models.CASCADE, related_name="participants", db_index=False
    )
    # Exactly as `created_by` has it.
    name = models.CharField(max_length=limits.NAME_CHARS)
    match_key = models.CharField(max_length=32, editable=False)
    kind = models.CharField(max_length=16, choices=choices(ParticipantKind))
    # Null for a person whose work came from another server, or from the demo.
    user = models.ForeignKey(User, models.PROTECT, null=True, blank=True, related_name="+")
    keys = models.ManyToManyField(ApiKey, related_name="participants", blank=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["workspace", "name"], name="one_participant_each_name"),
            one_of("participant_kind", "kind", ParticipantKind),
        ]
        indexes = [models.Index(fields=["workspace", "match_key"], name="participant_by_name")]

    def __str__(self) -> str:
        return self.name
