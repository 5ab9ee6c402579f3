"""Turning a database's failure into a refusal that a caller can act on."""

import errno
import logging

from django.core.exceptions import ObjectDoesNotExist
from django.db import IntegrityError, InterfaceError, OperationalError

from tracker.access.actor import Actor
from tracker.method.errors import NotFound, Refusal, Unauthenticated, Unavailable
from tracker.models import Workspace
from tracker.models.locking import BUSY, DELETED

logger = logging.getLogger(__name__)

_LOCKED = ("database is locked", "lock timeout", "deadlock detected")
_FULL = ("disk is full", "no space left", "disk i/o error")
DISK_FULL = (
    "The server can't write to its disk, which may be full. Nothing was changed. "
    "Tell whoever runs it."
)


def _is_deleted(actor: Actor) -> bool:
    return not Workspace.objects.filter(pk=actor.workspace.pk).exists()


def as_refusal(error: BaseException | None, actor: object = None) -> Refusal | None:
    """None where `error` is a fault in the product, which should surface as one."""
    has_lost_rows = isinstance(error, IntegrityError | ObjectDoesNotExist | NotFound)
    if has_lost_rows and isinstance(actor, Actor) and actor.key and _is_deleted(actor):
        return Unauthenticated(DELETED)
    if isinstance(error, Refusal):
        return error
    if isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT):
        logger.error("The disk is full: %s", error)
        return Unavailable(DISK_FULL)
    if not isinstance(error, OperationalError | InterfaceError):
        return None
    logger.error("The database failed: %s", error)
    text = str(error).lower()
    if any(sign in text for sign in _LOCKED):
        return Unavailable(BUSY)
    if any(sign in text for sign in _FULL):
        return Unavailable(DISK_FULL)
    return Unavailable("The database can't be reached just now. Try again in a moment.")
