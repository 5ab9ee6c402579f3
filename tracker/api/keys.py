"""Keys, and the workspace they open."""

from datetime import datetime
from typing import Any
from uuid import UUID

from ninja import Query
from pydantic import Field

from tracker.access.actor import Actor
from tracker.access.keys import actor_of_key, join_by_id_is_on, presented_key
from tracker.actions import keys as actions
from tracker.actions import workspaces
from tracker.actions.journal import Written
from tracker.api.routing import ListOf, MaybeBy, Request, Routes, Warned
from tracker.method.alerts import OnAlert
from tracker.method.gate import GateMode
from tracker.method.hints import Notice
from tracker.method.review import RequireReview
from tracker.method.roles import Power, Scope
from tracker.queries.lookup import Paging, page_of
from tracker.queries.people import list_keys as keys_of
from tracker.queries.shapes import PageUrl, Shape, source

routes = Routes("Keys and workspace")


class IssuedKey(Warned):
    id: UUID = source("key", "id")
    key: str = Field(validation_alias="secret", description="Shown only this once.")
    prefix: str = source("key", "prefix")
    label: str | None = source("key", "label")
    tenant_id: UUID = source("key", "workspace", "tenant_id")
    created_at: datetime = source("key", "created_at")
    expires_at: datetime | None = source("key", "expires_at")


class Key(Shape):
    id: UUID
    prefix: str
    label: str | None
    scope: Scope
    can_probe: bool
    limited: bool = Field(description="It never administers, even if its owner may.")
    owner: str | None = source("owner_name")
    made_by: str | None = source("maker_name")
    issued_by_id: UUID | None
    created_at: datetime
    expires_at: datetime | None
    revoked_at: datetime | None
    last_used_at: datetime | None


class Workspace(Shape):
    slug: str
    name: str
    gate_mode: GateMode
    require_review: RequireReview
    time_zone: str
    on_alert: OnAlert
    alert_starts_per_hour: int
    alerts_per_hour: int
    join_by_id: bool
    tenant_id: UUID | None = Field(description="Null for a key that can't write.")
    url: PageUrl


class WrittenWorkspace(Warned, Workspace): ...


def _workspace_for(actor: Actor, workspace: Any) -> dict[str, Any]:
    return {
        **vars(workspace),
        "join_by_id": join_by_id_is_on(workspace),
        "tenant_id": workspace.tenant_id if actor.can_write else None,
        "url": workspace.page_path,
    }


@routes.post("/keys", IssuedKey, needs=None)
def create_key(request: Request, body: actions.KeyRequest = actions.KeyRequest()) -> Any:
    """Without `tenant_id`, a key to a new workspace. With it, another key to that one.

    Joining needs a write key of that workspace, or no key while its join by id is on.
    """
    secret = presented_key(request.headers)
    caller = actor_of_key(secret) if secret else None
    issued = actions.request_key(caller, body, request.META.get("REMOTE_ADDR", ""))
    message = "This key opens a new workspace. For another key to yours, send its tenant_id."
    is_surprising = caller and not body.tenant_id
    return Written(issued, [Notice(code="new_workspace", message=message)] if is_surprising else [])


@routes.get("/keys", ListOf[Key])
def list_keys(request: Request, query: Query[Paging]) -> Any:
    """The workspace's keys without their secrets, newest first."""
    return page_of(keys_of(request.auth.workspace), query)


@routes.delete("/keys/{id}", needs=Power.READ)
def revoke_key(request: Request, id: str, query: Query[MaybeBy]) -> None:
    """A key may revoke itself and the keys it issued. Any revocation turns join by id off."""
    actions.revoke_key(request.auth, id)


@routes.get("/workspace", Workspace)
def get_workspace(request: Request) -> Any:
    return _workspace_for(request.auth, request.auth.workspace)


@routes.patch("/workspace", WrittenWorkspace, needs=Power.ADMINISTER)
def update_workspace(request: Request, body: workspaces.WorkspaceChanges) -> Any:
    """Needs a key owned by an admin."""
    return _workspace_for(request.auth, workspaces.update_workspace(request.auth, body))
