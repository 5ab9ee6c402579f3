"""Changing members' roles, and seeing them out."""

from collections.abc import Collection
from dataclasses import replace
from uuid import UUID

from tracker.access.actor import Actor
from tracker.access.signing_in import role_comes_from_groups
from tracker.actions.access_log import administering, log_access
from tracker.actions.edits import assign
from tracker.actions.investigations.checks import update_check
from tracker.actions.investigations.inputs import CheckChanges
from tracker.actions.keys import revoke_keys
from tracker.actions.people import withdraw
from tracker.actions.webhooks import turn_off
from tracker.actions.workspaces import set_join_by_id
from tracker.method.errors import Conflict
from tracker.method.events import access
from tracker.method.roles import Power, Role
from tracker.models import Membership, User
from tracker.queries.lookup import Id, find
from tracker.queries.people import checks_waiting_for, keys_made_for_others, list_members


def _check_not_last_admin(actor: Actor, membership: Membership) -> None:
    admins = actor.workspace.memberships.filter(role=Role.ADMIN, user__is_active=True)
    if membership.role == Role.ADMIN and not admins.exclude(id=membership.id).exists():
        raise Conflict(f"{membership.user} is the last admin. Make someone else an admin first.")


def _withdraw_invitations(actor: Actor, user: User) -> None:
    """Or a link made in good time would let them back in."""
    for invitation in actor.workspace.invitations.filter(invited_by=user):
        withdraw(actor, invitation)


def set_role(actor: Actor, membership: Membership, role: Role, *, can_probe: bool) -> None:
    """A step of other actions, under the workspace's lock."""
    if membership.role == Role.ADMIN and role != Role.ADMIN:
        _withdraw_invitations(actor, membership.user)
    if changes := assign(membership, {"role": role.value, "can_probe": can_probe}):
        membership.save(update_fields=list(changes))
        log_access(actor, access.MemberRoleChanged(username=membership.user.username, **changes))


def change_role(actor: Actor, membership_id: Id, role: Role, *, can_probe: bool = False) -> None:
    with administering(actor) as actor:
        membership = find(list_members(actor.workspace), membership_id, "member")
        if membership.role != role:
            if role_comes_from_groups(membership):
                raise Conflict(
                    f"The role of {membership.user} comes from their groups at the sign-on "
                    "provider. Change it there."
                )
            _check_not_last_admin(actor, membership)
        set_role(actor, membership, role, can_probe=can_probe)


def end_access(actor: Actor, user: User, why: str) -> None:
    """Stops all that would outlast their own way in. A step, under the workspace's lock."""
    workspace = actor.workspace
    _withdraw_invitations(actor, user)
    revoke_keys(actor, set(workspace.keys.filter(owner=user).values_list("id", flat=True)))
    set_join_by_id(actor, False)
    for webhook in workspace.webhooks.filter(owner=user):
        turn_off(actor, webhook, f"{user}, who set it up, {why}.")
    # The actor may be the one who leaves, with no power left.
    writer = replace(actor, power=Power.WRITE)
    for check in checks_waiting_for(workspace, user):
        update_check(writer, check.investigation_id, check.id, CheckChanges(assignee=None))


def see_out(actor: Actor, membership: Membership) -> None:
    """A step of other actions, under the workspace's lock."""
    log_access(actor, access.MemberRemoved(username=membership.user.username))
    end_access(actor, membership.user, "was removed")
    membership.delete()


def remove_member(actor: Actor, membership_id: Id, also_revoke: Collection[UUID] = ()) -> None:
    """`also_revoke` picks from the keys that they made and don't own."""
    with administering(actor) as actor:
        membership = find(list_members(actor.workspace), membership_id, "member")
        _check_not_last_admin(actor, membership)
        made = keys_made_for_others(actor.workspace, membership.user)
        see_out(actor, membership)
        revoke_keys(actor, {key.id for key in made if key.id in also_revoke})
