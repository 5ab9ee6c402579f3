"""Workspaces and the people in them."""

from uuid import uuid4
from zoneinfo import ZoneInfo

from django.contrib.auth.models import AbstractUser
from django.db import models
from django.db.models.functions import Lower
from django.utils import timezone

from tracker.method import limits
from tracker.method.alerts import OnAlert
from tracker.method.gate import GateMode
from tracker.method.review import RequireReview
from tracker.method.roles import Role
from tracker.models.base import JsonColumn, choices, new_id, one_of


class User(AbstractUser):
    class Meta:
        constraints = [
            models.UniqueConstraint(
                Lower("username"),
                name="username_unique_in_any_case",
                violation_error_message="That username is taken.",
            )
        ]


class VisibleWorkspaces(models.Manager["Workspace"]):
    def get_queryset(self) -> models.QuerySet["Workspace"]:
        return super().get_queryset().filter(is_hidden=False)


class Workspace(models.Model):
    DEFAULT_SLUG = "default"
    DEMO_SLUG = "demo"

    slug = models.SlugField(unique=True)
    name = models.CharField(max_length=limits.NAME_CHARS)
    # The id that agents join by. It is a secret, so it is not the primary key, which the
    # admin puts in its URLs.
    tenant_id = models.UUIDField(unique=True, default=uuid4, editable=False)
    join_opened_at = models.DateTimeField(null=True, blank=True)
    # Made by an agent and not yet claimed by a person.
    claimable = models.BooleanField(default=False)
    # Counted only until then.
    bytes_written = models.BigIntegerField(default=0, editable=False)
    gate_mode = models.CharField(
        max_length=16, choices=choices(GateMode), default=GateMode.ADVISORY.value
    )
    require_review = models.CharField(
        max_length=16, choices=choices(RequireReview), default=RequireReview.OFF.value
    )
    time_zone = models.CharField(max_length=64, default="UTC")
    on_alert = models.CharField(
        max_length=8, choices=choices(OnAlert), default=OnAlert.NOTHING.value
    )
    # How many investigations alerts may open in an hour, and on how many `on_alert` acts.
    alerts_per_hour = models.PositiveIntegerField(default=20)
    alert_starts_per_hour = models.PositiveIntegerField(default=5)
    # Counted, so that every open page is redrawn after one.
    redactions = models.PositiveIntegerField(default=0, editable=False)
    # Spares every write in a workspace without one a query.
    has_webhooks = models.BooleanField(default=False, editable=False)
    # Nobody can enter it: it is being deleted, or holds an import until that is whole.
    is_hidden = models.BooleanField(default=False, editable=False)
    staging_for = models.ForeignKey(
        "self", models.SET_NULL, null=True, editable=False, related_name="stagings"
    )
    created_at = models.DateTimeField(default=timezone.now)

    objects = VisibleWorkspaces()
    with_hidden = models.Manager()  # noqa: DJ012 (the linter takes the one above for a field)

    class Meta:
        constraints = [
            one_of("workspace_gate_mode", "gate_mode", GateMode),
            one_of("workspace_require_review", "require_review", RequireReview),
        ]

    def __str__(self) -> str:
        return self.name

    @property
    def page_path(self) -> str:
        # Spelled out, because `reverse` would load the whole web side into every process.
        return f"/w/{self.slug}/"

    @property
    def zone(self) -> ZoneInfo:
        return ZoneInfo(self.time_zone)


class Membership(models.Model):
    id = models.UUIDField(primary_key=True, default=new_id, editable=False)
    workspace = models.ForeignKey(
        Workspace, models.CASCADE, related_name="memberships", db_index=False
    )
    user = models.ForeignKey(User, models.PROTECT, related_name="memberships")
    role = models.CharField(max_length=16, choices=choices(Role))
    can_probe = models.BooleanField(default=False)
    # Their groups at the sign-on provider set the role, and end the membership.
    from_groups = models.BooleanField(default=False)
    # The kinds of mail that they have turned off.
    unwanted_mail: JsonColumn[list[str]] = models.JSONField(default=list, blank=True)
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        verbose_name = "member"
        constraints = [
            models.UniqueConstraint(fields=["workspace", "user"], name="one_membership_each"),
            one_of("membership_role", "role", Role),
        ]

    def __str__(self) -> str:
        return f"{self.user} in {self.workspace}"


class Invitation(models.Model):
    """A single-use link. The row is deleted when the link is used or revoked."""

    id = models.UUIDField(primary_key=True, default=new_id, editable=False)
    workspace = models.ForeignKey(Workspace, models.CASCADE, related_name="invitations")
    token_hash = models.CharField(max_length=64, unique=True)
    role = models.CharField(max_length=16, choices=choices(Role))
    note = models.CharField(max_length=limits.NAME_CHARS, null=True, blank=True)
    invited_by = models.ForeignKey(User, models.CASCADE, related_name="+")
    created_at = models.DateTimeField(default=timezone.now)
    expires_at = models.DateTimeField()

    class Meta:
        constraints = [one_of("invitation_role", "role", Role)]

    def __str__(self) -> str:
        return f"Invitation to {self.workspace} as {self.role}"
