"""Which workspaces a signed-in person may enter, and as what."""

from typing import Any

from django.db.models import OuterRef, QuerySet, Subquery

from tracker.access.actor import Actor
from tracker.method.errors import NotFound
from tracker.method.roles import Role
from tracker.models import Membership, User, Workspace


def workspaces_of(user: User) -> QuerySet[Workspace]:
    """Each carries `role` and `can_probe`, which are null where only being a superuser opens it."""
    membership = Membership.objects.filter(workspace=OuterRef("pk"), user=user)
    own = {name: Subquery(membership.values(name)) for name in ("role", "can_probe")}
    workspaces = Workspace.objects.annotate(**own)
    return workspaces if user.is_superuser else workspaces.filter(memberships__user=user)


def role_in(workspace: Workspace, user: User) -> Role | None:
    if user.is_superuser:
        return Role.ADMIN
    role = workspace.memberships.filter(user=user).values_list("role", flat=True).first()
    return Role(role) if role else None


def actor_among(workspaces: QuerySet[Workspace], user: User, slug: str) -> Actor:
    """`user` in one of `workspaces`, which came from `workspaces_of`."""
    workspace: Any = workspaces.filter(slug=slug).first()
    if workspace is None:
        raise NotFound("There is no such workspace, or you are not a member of it.")
    role = Role.ADMIN if user.is_superuser else Role(workspace.role)
    probes = user.is_superuser or workspace.can_probe
    return Actor.of_person(workspace, user, role.power, may_probe=probes)


def actor_of_user(user: User, slug: str) -> Actor:
    return actor_among(workspaces_of(user), user, slug)
