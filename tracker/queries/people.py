"""Who can get into a workspace."""

from uuid import UUID

from allauth.mfa.models import Authenticator
from allauth.socialaccount.models import SocialAccount
from django.db.models import Case, Exists, OuterRef, Q, QuerySet, When
from django.utils import timezone

from tracker.access.secrets import hash_secret
from tracker.method.errors import NotFound
from tracker.method.roles import Role, Scope
from tracker.models import ApiKey, Check, Invitation, Membership, User, Webhook, Workspace


def list_members(workspace: Workspace) -> QuerySet[Membership]:
    """Each carries `has_second_factor` and `is_linked`."""
    factors = Authenticator.objects.filter(user=OuterRef("user"))
    links = SocialAccount.objects.filter(user=OuterRef("user"))
    members = workspace.memberships.annotate(
        has_second_factor=Exists(factors), is_linked=Exists(links)
    )
    return members.select_related("user").order_by("user__username")


def list_invitations(workspace: Workspace) -> QuerySet[Invitation]:
    waiting = workspace.invitations.filter(expires_at__gt=timezone.now())
    return waiting.select_related("invited_by").order_by("-created_at")


def get_invitation(token: str) -> Invitation:
    waiting = Invitation.objects.filter(expires_at__gt=timezone.now(), invited_by__is_active=True)
    for invitation in waiting.filter(token_hash=hash_secret(token)).select_related("workspace"):
        return invitation
    raise NotFound("This invitation was used, withdrawn or has expired. Ask for a new link.")


def list_keys(workspace: Workspace) -> QuerySet[ApiKey]:
    """Each carries `administers`."""
    admins = workspace.memberships.filter(role=Role.ADMIN).values("user")
    is_admins = Q(owner__in=admins) | Q(owner__is_superuser=True)
    administers = Case(
        When(is_admins & Q(limited=False, scope=Scope.WRITE), then=True), default=False
    )
    return (
        workspace.keys.annotate(administers=administers)
        .select_related("owner", "made_by", "issued_by")
        .order_by("-created_at", "-id")
    )


def with_offspring(workspace: Workspace, ids: set[UUID]) -> set[UUID]:
    family = set(ids)
    while ids:
        ids = set(workspace.keys.filter(issued_by__in=ids).values_list("id", flat=True))
        family |= ids
    return family


def keys_issued_by(key: ApiKey) -> list[ApiKey]:
    """Directly, or through keys that it issued."""
    return list(
        list_keys(key.workspace).filter(id__in=with_offspring(key.workspace, {key.id}) - {key.id})
    )


def keys_made_for_others(workspace: Workspace, user: User) -> QuerySet[ApiKey]:
    """They saw the secret, yet these would outlast them. Each stands for those that it issued."""
    made = list_keys(workspace).filter(made_by=user, issued_by=None, revoked_at=None)
    return made.exclude(owner=user).exclude(expires_at__lte=timezone.now())


def checks_waiting_for(workspace: Workspace, user: User) -> QuerySet[Check]:
    waiting = workspace.check_set.filter(assignee__iexact=user.username, result__isnull=True)
    return waiting.filter(investigation__final_verdict__isnull=True).order_by(
        "investigation", "number"
    )


def workspaces_touched_by(user: User) -> QuerySet[Workspace]:
    """A superuser leaves keys and webhooks in workspaces that they are no member of."""
    ties = (
        user.memberships.all(),
        user.keys.filter(revoked_at=None),
        Webhook.objects.filter(owner=user),
        Invitation.objects.filter(invited_by=user),
    )
    ids = {each for rows in ties for each in rows.values_list("workspace", flat=True)}
    return Workspace.objects.filter(id__in=ids).order_by("id")
