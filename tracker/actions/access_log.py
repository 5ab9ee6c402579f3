"""The frame around every change to members, keys and settings."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

from django.utils import timezone
from pydantic_core import to_jsonable_python

from tracker.access.actor import Actor
from tracker.method.events import AccessEventType
from tracker.method.roles import Power
from tracker.models import AccessEvent
from tracker.models.locking import lock_workspace, write_transaction


@contextmanager
def administering(actor: Actor, needs: Power = Power.ADMINISTER) -> Iterator[Actor]:
    """Yields the actor with its workspace locked and read afresh."""
    actor.require(needs)
    with write_transaction():
        yield replace(actor, workspace=lock_workspace(actor.workspace))


def log_access(actor: Actor, event_type: AccessEventType, /, **data: Any) -> None:
    kind, credential = actor.credential
    AccessEvent.objects.create(
        workspace=actor.workspace,
        event_type=event_type.value,
        data=to_jsonable_python(data),
        created_by=actor.name,
        credential_kind=kind,
        credential=credential,
        created_at=timezone.now(),
    )
