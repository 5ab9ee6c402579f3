"""Letting people in."""

from datetime import timedelta
from typing import Annotated, NamedTuple

from django.db import IntegrityError
from django.utils import timezone
from pydantic import BaseModel, Field

from tracker.access.actor import Actor
from tracker.access.keys import find_key
from tracker.access.secrets import hash_secret, new_token
from tracker.access.setup import check_setup_token
from tracker.actions.access_log import administering, log_access
from tracker.actions.participants import check_name_is_free
from tracker.actions.workspaces import NewWorkspace, add_member, ensure_workspace
from tracker.method import fields
from tracker.method.errors import Conflict, InvalidField, Unauthenticated
from tracker.method.events import access
from tracker.method.roles import Power, Role
from tracker.models import Invitation, Membership, User, Workspace
from tracker.models.locking import lock_name, lock_workspace, write_transaction
from tracker.queries.lookup import Id, find
from tracker.queries.people import get_invitation


class NewInvitation(BaseModel):
    role: Role = Role.MEMBER
    note: fields.OptionalName = None
    days: Annotated[int, Field(ge=1, le=30)] = 7


class IssuedInvitation(NamedTuple):
    invitation: Invitation
    token: str


def newcomer(workspace: Workspace, user: User) -> Actor:
    return Actor.of_person(lock_workspace(workspace), user, Power.READ)


def create_first_admin(token: str, user: User, time_zone: str) -> Workspace:
    with write_transaction():
        lock_name("first admin")
        check_setup_token(token)
        user.is_staff = user.is_superuser = True
        user.save()
        new = NewWorkspace(slug=Workspace.DEFAULT_SLUG, name="My team", time_zone=time_zone)
        actor = newcomer(ensure_workspace(new), user)
        check_name_is_free(actor.workspace, user)
        add_member(actor, user, Role.ADMIN)
        if demo := Workspace.objects.filter(slug=Workspace.DEMO_SLUG).first():
            add_member(newcomer(demo, user), user, Role.ADMIN)
        return actor.workspace


def invite(actor: Actor, new: NewInvitation) -> IssuedInvitation:
    assert actor.user
    with administering(actor) as locked:
        token = new_token()
        invitation = Invitation.objects.create(
            workspace=locked.workspace,
            token_hash=hash_secret(token),
            role=new.role.value,
            note=new.note,
            invited_by=actor.user,
            expires_at=timezone.now() + timedelta(days=new.days),
        )
        log_access(locked, access.InvitationCreated(role=new.role, note=new.note))
        return IssuedInvitation(invitation, token)


def withdraw(actor: Actor, invitation: Invitation) -> None:
    log_access(actor, access.InvitationRevoked(role=invitation.role, note=invitation.note))
    invitation.delete()


def revoke_invitation(actor: Actor, invitation_id: Id) -> None:
    with administering(actor) as actor:
        withdraw(actor, find(actor.workspace.invitations.all(), invitation_id, "invitation"))


def accept_invitation(token: str, user: User) -> Workspace:
    """`user` may be a new, unsaved account: it comes to exist only if the link still works."""
    with write_transaction():
        actor = newcomer(get_invitation(token).workspace, user)
        # Read again under the lock, so that two people can't share one link.
        invitation = get_invitation(token)
        if user.pk is None:
            try:
                user.save()
            except IntegrityError:
                raise InvalidField("username", "That username is taken.") from None
        elif actor.workspace.memberships.filter(user=user).exists():
            raise Conflict("You are already a member. The link still works for someone else.")
        check_name_is_free(actor.workspace, user)
        add_member(actor, user, Role(invitation.role))
        invitation.delete()
        return actor.workspace


def admit(actor: Actor, user: User, role: Role) -> Membership:
    """A superuser's way to add an existing account, with no invitation."""
    with administering(actor) as actor:
        if actor.workspace.memberships.filter(user=user).exists():
            raise Conflict(f"{user.username} is already a member.")
        check_name_is_free(actor.workspace, user)
        return add_member(actor, user, role)


def claim_workspace(user: User, secret: str) -> Workspace:
    with write_transaction():
        try:
            key = find_key(secret)
        except Unauthenticated as refusal:
            raise InvalidField("key", refusal.message) from None
        actor = newcomer(key.workspace, user)
        workspace = actor.workspace
        if not workspace.claimable or workspace.memberships.exists():
            raise Conflict("This workspace already belongs to someone. Ask them to invite you.")
        if key != workspace.keys.order_by("created_at", "id").first():
            raise InvalidField("key", "Only the workspace's first key can claim it.")
        workspace.claimable = False
        workspace.save(update_fields=["claimable"])
        log_access(actor, access.WorkspaceClaimed(prefix=key.prefix))
        add_member(actor, user, Role.ADMIN)
        return workspace
