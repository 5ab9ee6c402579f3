"""The one place where events are added, to the record's log and to the access log."""

from collections.abc import Sequence
from datetime import datetime
from typing import TypeVar
from uuid import UUID

from tracker.access.actor import Actor
from tracker.method.events.base import Payload
from tracker.models import direct
from tracker.models.event import LogEntry

Entry = TypeVar("Entry", bound=LogEntry)


def new_entry(
    model: type[Entry], payload: Payload, actor: Actor, action_id: UUID, at: datetime
) -> Entry:
    credential_kind, credential = actor.credential
    entry = model(
        workspace_id=actor.workspace.pk,
        event_type=payload.event_type,
        data=payload.stored(),
        action_id=action_id,
        created_by=actor.name,
        credential_kind=credential_kind,
        credential=credential,
        created_at=at,
    )
    entry.payload = payload
    return entry


def append(entries: Sequence[LogEntry]) -> None:
    """In order, and all to the same log."""
    direct.insert(entries)
