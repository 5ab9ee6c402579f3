from uuid import UUID

from django.db import models
from django.utils import timezone

from tracker.method import limits
from tracker.method.roles import Scope
from tracker.models.base import choices, new_id, one_of
from tracker.models.workspace import User, Workspace


class ApiKey(models.Model):
    id = models.UUIDField(primary_key=True, default=new_id, editable=False)
    workspace = models.ForeignKey(Workspace, models.CASCADE, related_name="keys")
    secret_hash = models.CharField(max_length=64, unique=True, editable=False)
    prefix = models.CharField(max_length=16, editable=False)
    label = models.CharField(max_length=limits.NAME_CHARS, null=True, blank=True)
    scope = models.CharField(max_length=8, choices=choices(Scope), default=Scope.WRITE.value)
    can_probe = models.BooleanField(default=False)
    # It never administers, even if its owner may.
    limited = models.BooleanField(default=False)
    made_by = models.ForeignKey(User, models.PROTECT, null=True, blank=True, related_name="+")
    owner = models.ForeignKey(User, models.PROTECT, null=True, blank=True, related_name="keys")
    issued_by = models.ForeignKey("self", models.CASCADE, null=True, blank=True, related_name="+")
    # The key at the top of that chain, whose limits it shares.
    first_issuer = models.UUIDField(null=True, editable=False)
    # A keyed hash of the address that asked for an anonymous key, to limit how many it gets.
    requester_hash = models.CharField(max_length=64, null=True, editable=False)
    created_at = models.DateTimeField(default=timezone.now)
    expires_at = models.DateTimeField(null=True, blank=True)
    revoked_at = models.DateTimeField(null=True, blank=True)
    last_used_at = models.DateTimeField(null=True, blank=True)

    class Meta:
        verbose_name = "key"
        constraints = [one_of("key_scope", "scope", Scope)]
        indexes = [models.Index(fields=["requester_hash", "created_at"], name="key_by_requester")]

    def __str__(self) -> str:
        return self.label or self.prefix

    @property
    def family_id(self) -> UUID:
        return self.first_issuer or self.id

    @property
    def is_expired(self) -> bool:
        return self.expires_at is not None and self.expires_at <= timezone.now()

    @property
    def owner_name(self) -> str | None:
        return self.owner.username if self.owner else None

    @property
    def maker_name(self) -> str | None:
        return self.made_by.username if self.made_by else None
