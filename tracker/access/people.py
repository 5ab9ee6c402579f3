"""Which workspaces a signed-in person may enter, and as what."""

from django.db.models import OuterRef, QuerySet, Subquery

from tracker.access.actor import Actor
from tracker.method.errors import NotFound
from tracker.method.roles import Role
from tracker.models import Membership, User, Workspace


def workspaces_of(user: User) -> QuerySet[Workspace]:
    """Each carries `role`, which is null where only being a superuser opens it."""
    membership = Membership.objects.filter(workspace=OuterRef("pk"), user=user)
    workspaces = Workspace.objects.annotate(role=Subquery(membership.values("role")))
    return workspaces if user.is_superuser else workspaces.filter(memberships__user=user)


def role_in(workspace: Workspace, user: User) -> Role | None:
    if user.is_superuser:
        return Role.ADMIN
    role = workspace.memberships.filter(user=user).values_list("role", flat=True).first()
    return Role(role) if role else None


def actor_among(workspaces: QuerySet[Workspace], user: User, slug: str) -> Actor:
    """`user` in one of `workspaces`, which came from `workspaces_of`."""
    workspace = workspaces.filter(slug=slug).first()
    if workspace is None:
        raise NotFound("There is no such workspace, or you are not a member of it.")
    role = Role.ADMIN if user.is_superuser else Role(workspace.role)  # type: ignore[attr-defined]
    return Actor(workspace, user.username, role.power, user=user)


def actor_of_user(user: User, slug: str) -> Actor:
    return actor_among(workspaces_of(user), user, slug)
