"""The frame around every change to members, keys and settings."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace

from django.utils import timezone

from tracker.access.actor import Actor
from tracker.actions import log
from tracker.method.events.base import Payload
from tracker.method.roles import Power
from tracker.models import AccessEvent
from tracker.models.locking import current_action_id, lock_workspace, write_transaction


@contextmanager
def administering(actor: Actor, needs: Power = Power.ADMINISTER) -> Iterator[Actor]:
    """Yields the actor with its workspace locked and read afresh."""
    actor.require(needs)
    with write_transaction():
        yield replace(actor, workspace=lock_workspace(actor.workspace))


def log_access(actor: Actor, payload: Payload) -> None:
    log.append([log.new_entry(AccessEvent, payload, actor, current_action_id(), timezone.now())])
