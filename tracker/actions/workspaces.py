"""Making a workspace and changing its settings."""

import secrets
from typing import Annotated

from django.utils import timezone
from pydantic import AfterValidator, BaseModel, Field, field_validator

from tracker.access.actor import Actor
from tracker.access.keys import join_by_id_is_on
from tracker.actions.access_log import administering, log_access
from tracker.actions.edits import assign, input_values
from tracker.actions.imports.staging import hidden_slug
from tracker.actions.inputs import never_null
from tracker.actions.participants import enrol_member
from tracker.actions.scores import refile_for_zone
from tracker.method import fields
from tracker.method.alerts import OnAlert
from tracker.method.errors import Conflict, NotAllowed
from tracker.method.events import access
from tracker.method.events.base import Change
from tracker.method.gate import GateMode
from tracker.method.review import RequireReview
from tracker.method.roles import Power, Role
from tracker.method.times import find_zone
from tracker.models import Membership, User, Workspace
from tracker.models.locking import lock_name, lock_workspace, write_transaction


def _known_zone(name: str) -> str:
    if find_zone(name) is None:
        raise ValueError("Give a time zone by its IANA name, like Europe/Berlin")
    return name


ZoneName = Annotated[fields.Name, AfterValidator(_known_zone)]
PerHour = Annotated[int, Field(ge=1, le=1_000, strict=True)]


class NewWorkspace(BaseModel):
    slug: fields.Slug
    name: fields.OptionalName = None
    time_zone: ZoneName = "UTC"


class WorkspaceChanges(BaseModel):
    name: fields.Name | None = None
    gate_mode: GateMode | None = None
    require_review: RequireReview | None = None
    time_zone: ZoneName | None = None
    join_by_id: bool | None = None
    on_alert: OnAlert | None = Field(None, description="What starts when an alert opens a board.")
    alert_starts_per_hour: PerHour | None = None
    alerts_per_hour: PerHour | None = Field(None, description="Investigations that they may open.")

    _never_null = field_validator("*")(never_null)


def _insert(new: NewWorkspace, **extra: object) -> Workspace:
    lock_name(f"workspace {new.slug}")
    if Workspace.objects.filter(slug=new.slug).exists():
        raise Conflict(f"There is already a workspace at {new.slug}. Choose another address.")
    return Workspace.objects.create(
        slug=new.slug, name=new.name or new.slug, time_zone=new.time_zone, **extra
    )


def add_member(actor: Actor, user: User, role: Role, *, from_groups: bool = False) -> Membership:
    """A step of other actions, each of which has its own ground for letting someone in."""
    membership = Membership.objects.create(
        workspace=actor.workspace, user=user, role=role.value, from_groups=from_groups
    )
    enrol_member(actor.workspace, user)
    log_access(actor, access.MemberAdded(username=user.username, role=role))
    return membership


def check_may_create(user: User) -> None:
    if not user.is_superuser:
        raise NotAllowed("Only whoever runs this server can add a workspace. Ask them for one.")


def create_workspace(user: User, new: NewWorkspace) -> Workspace:
    check_may_create(user)
    with write_transaction():
        actor = Actor.of_person(_insert(new), user, Power.ADMINISTER)
        log_access(actor, access.WorkspaceCreated(slug=new.slug))
        add_member(actor, user, Role.ADMIN)
        return actor.workspace


def ensure_workspace(new: NewWorkspace) -> Workspace:
    """For commands: the workspace at that slug, made for the superusers if it is missing."""
    existing = Workspace.objects.filter(slug=new.slug)
    if workspace := existing.first():
        return workspace
    with write_transaction():
        lock_name(f"workspace {new.slug}")
        if workspace := existing.first():
            return workspace
        workspace = _insert(new)
        log_access(Actor.of_command(workspace), access.WorkspaceCreated(slug=new.slug))
        return workspace


def open_agent_workspace() -> Workspace:
    """A step of `POST /keys`: nobody owns it yet, and its id lets other agents in."""
    new = NewWorkspace(slug=f"agents-{secrets.token_hex(6)}")
    workspace = _insert(new, claimable=True, join_opened_at=timezone.now())
    log_access(Actor.of_stranger(workspace), access.WorkspaceCreated(slug=new.slug))
    return workspace


def set_join_by_id(actor: Actor, on: bool) -> None:
    workspace = actor.workspace
    was_on = join_by_id_is_on(workspace)
    # Also stored when it went off by a key's expiry, so that it can't come back by itself.
    if not (on and was_on):
        workspace.join_opened_at = timezone.now() if on else None
        workspace.save(update_fields=["join_opened_at"])
    if on != was_on:
        log_access(actor, access.SettingsChanged(join_by_id=Change(old=was_on, new=on)))


def update_workspace(actor: Actor, changes: WorkspaceChanges) -> Workspace:
    with administering(actor) as actor:
        values = input_values(changes, WorkspaceChanges, but={"join_by_id"}, only_set=True)
        if changed := assign(actor.workspace, values):
            actor.workspace.save(update_fields=list(changed))
            log_access(actor, access.SettingsChanged(**changed))
        if "time_zone" in changed:
            refile_for_zone(actor.workspace)
        if changes.join_by_id is not None:
            set_join_by_id(actor, changes.join_by_id)
        return actor.workspace


def delete_workspace(user: User, workspace: Workspace) -> None:
    """It is closed at once. `discard` then deletes its rows, or else a later tidying does."""
    if not user.is_superuser:
        raise NotAllowed("Only whoever runs this server can delete a workspace.")
    with write_transaction():
        lock_workspace(workspace)
        workspace.keys.filter(revoked_at=None).update(revoked_at=timezone.now())
        for ways_in in (workspace.memberships, workspace.invitations, workspace.webhooks):
            ways_in.all().delete()
        deleted = access.WorkspaceDeleted(slug=workspace.slug)
        log_access(Actor.of_person(Workspace(), user, Power.ADMINISTER), deleted)
        workspace.slug, workspace.is_hidden = hidden_slug(), True
        # The tidying leaves a hidden workspace alone while it is new.
        workspace.created_at = timezone.now()
        workspace.save(update_fields=["slug", "is_hidden", "created_at"])
