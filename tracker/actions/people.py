"""Letting people in, changing their roles and seeing them out."""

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
from tracker.actions.edits import assign
from tracker.actions.keys import revoke_keys
from tracker.actions.participants import check_name_is_free
from tracker.actions.webhooks import turn_off
from tracker.actions.workspaces import NewWorkspace, add_member, ensure_workspace, set_join_by_id
from tracker.method import fields
from tracker.method.errors import Conflict, InvalidField, Unauthenticated
from tracker.method.events import access
from tracker.method.roles import Power, Role
from tracker.models import Invitation, Membership, User, Workspace
from tracker.models.locking import lock_name, lock_workspace, write_transaction
from tracker.queries.lookup import Id, find
from tracker.queries.people import get_invitation, list_members


class NewInvitation(BaseModel):
    role: Role = Role.MEMBER
    note: fields.OptionalName = None
    days: Annotated[int, Field(ge=1, le=30)] = 7


class IssuedInvitation(NamedTuple):
    invitation: Invitation
    token: str


def _newcomer(workspace: Workspace, user: User) -> Actor:
    return Actor.of_person(lock_workspace(workspace), user, Power.READ)


def create_first_admin(token: str, user: User, time_zone: str) -> Workspace:
    with write_transaction():
        lock_name("first admin")
        check_setup_token(token)
        user.is_staff = user.is_superuser = True
        user.save()
        new = NewWorkspace(slug=Workspace.DEFAULT_SLUG, name="My team", time_zone=time_zone)
        actor = _newcomer(ensure_workspace(new), user)
        check_name_is_free(actor.workspace, user)
        add_member(actor, user, Role.ADMIN)
        if demo := Workspace.objects.filter(slug=Workspace.DEMO_SLUG).first():
            add_member(_newcomer(demo, user), user, Role.ADMIN)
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


def _withdraw(actor: Actor, invitation: Invitation) -> None:
    log_access(actor, access.InvitationRevoked(role=invitation.role, note=invitation.note))
    invitation.delete()


def revoke_invitation(actor: Actor, invitation_id: Id) -> None:
    with administering(actor) as actor:
        _withdraw(actor, find(actor.workspace.invitations.all(), invitation_id, "invitation"))


def accept_invitation(token: str, user: User) -> Workspace:
    """`user` may be a new, unsaved account: it comes to exist only if the link still works."""
    with write_transaction():
        actor = _newcomer(get_invitation(token).workspace, user)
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


def _step_down(actor: Actor, membership: Membership) -> None:
    if membership.role != Role.ADMIN:
        return
    admins = actor.workspace.memberships.filter(role=Role.ADMIN, user__is_active=True)
    if not admins.exclude(id=membership.id).exists():
        raise Conflict(f"{membership.user} is the last admin. Make someone else an admin first.")
    # Otherwise a link made in good time would let them back in.
    for invitation in actor.workspace.invitations.filter(invited_by=membership.user):
        _withdraw(actor, invitation)


def change_role(actor: Actor, membership_id: Id, role: Role, *, can_probe: bool = False) -> None:
    with administering(actor) as actor:
        membership = find(list_members(actor.workspace), membership_id, "member")
        if membership.role != role:
            _step_down(actor, membership)
        if changes := assign(membership, {"role": role.value, "can_probe": can_probe}):
            membership.save(update_fields=list(changes))
            username = membership.user.username
            log_access(actor, access.MemberRoleChanged(username=username, **changes))


def remove_member(actor: Actor, membership_id: Id) -> None:
    with administering(actor) as actor:
        membership = find(list_members(actor.workspace), membership_id, "member")
        _step_down(actor, membership)
        log_access(actor, access.MemberRemoved(username=membership.user.username))
        owned = actor.workspace.keys.filter(owner=membership.user)
        revoke_keys(actor, set(owned.values_list("id", flat=True)))
        set_join_by_id(actor, False)
        for webhook in actor.workspace.webhooks.filter(owner=membership.user):
            turn_off(actor, webhook, f"{membership.user}, who set it up, was removed.")
        membership.delete()


def claim_workspace(user: User, secret: str) -> Workspace:
    with write_transaction():
        try:
            key = find_key(secret)
        except Unauthenticated as refusal:
            raise InvalidField("key", refusal.message) from None
        actor = _newcomer(key.workspace, user)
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
