"""The access log, and the frame around every change to members, keys and settings."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace

from django.utils import timezone

from tracker.access.actor import Actor
from tracker.actions import log
from tracker.method.events.base import Payload
from tracker.method.roles import Power
from tracker.models import AccessEvent, User, Workspace
from tracker.models.locking import current_action_id, lock_workspace, write_transaction


@contextmanager
def administering(actor: Actor, needs: Power = Power.ADMINISTER) -> Iterator[Actor]:
    """Yields the actor with its workspace locked and read afresh."""
    actor.require(needs)
    with write_transaction():
        yield replace(actor, workspace=lock_workspace(actor.workspace))


def log_access(actor: Actor, payload: Payload) -> None:
    log.append([log.new_entry(AccessEvent, payload, actor, current_action_id(), timezone.now())])


def note_access(actor: Actor, payload: Payload) -> None:
    """For what has no transaction of its own, such as an export."""
    with write_transaction():
        log_access(actor, payload)


def log_for_account(user: User | None, payload: Payload, by: Callable[[Workspace], Actor]) -> None:
    """In each of their workspaces, whose admins then keep it after they have left."""
    theirs = list(Workspace.objects.filter(memberships__user=user)) if user else []
    with write_transaction():
        # An unsaved workspace has no id, which leaves the entry to the server's own log.
        for workspace in theirs or [Workspace()]:
            log_access(by(workspace), payload)
