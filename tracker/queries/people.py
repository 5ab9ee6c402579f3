"""Who can get into a workspace."""

from uuid import UUID

from django.db.models import QuerySet
from django.utils import timezone

from tracker.access.secrets import hash_secret
from tracker.method.errors import NotFound
from tracker.models import AccessEvent, ApiKey, Invitation, Membership, Workspace


def list_members(workspace: Workspace) -> QuerySet[Membership]:
    return workspace.memberships.select_related("user").order_by("user__username")


def list_invitations(workspace: Workspace) -> QuerySet[Invitation]:
    waiting = workspace.invitations.filter(expires_at__gt=timezone.now())
    return waiting.select_related("invited_by").order_by("-created_at")


def get_invitation(token: str) -> Invitation:
    waiting = Invitation.objects.filter(expires_at__gt=timezone.now(), invited_by__is_active=True)
    for invitation in waiting.filter(token_hash=hash_secret(token)).select_related("workspace"):
        return invitation
    raise NotFound("This invitation was used, withdrawn or has expired. Ask for a new link.")


def list_keys(workspace: Workspace) -> QuerySet[ApiKey]:
    return workspace.keys.select_related("owner", "issued_by").order_by("-created_at", "-id")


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


def access_log(workspace: Workspace) -> QuerySet[AccessEvent]:
    return workspace.accessevent_set.order_by("-sequence")
