"""Asking a source, of any kind. Whatever goes wrong comes out as `CouldNotCheck`."""

import logging
import math
from importlib import import_module
from typing import Any

from django.conf import settings
from django.utils import timezone

from tracker.access.actor import Actor
from tracker.investigator.sources.base import CouldNotCheck, Deadline, secret_of
from tracker.method import fields, limits
from tracker.method.probes import Query, Reading
from tracker.models import Source
from tracker.queries.sources import get_source

logger = logging.getLogger(__name__)
DESCRIPTION_CHARS = 6_000


def _bounded(source: Source, text: str, most: int) -> str:
    if secret := secret_of(source, required=False):
        text = text.replace(secret, "[hidden]")
    text = fields.UNSTORABLE.sub("\ufffd", text.replace(source.location, source.name))
    return text if len(text) <= most else f"{text[: most - 1]}…"


def _ask(source: Source, function: str, *arguments: Any) -> Any:
    """Each kind is a module here, with `measure` and `describe`."""
    kind = import_module(f"{__name__}.{source.kind}")
    try:
        return getattr(kind, function)(source, *arguments, Deadline(settings.PROBE_SECONDS))
    except CouldNotCheck as failure:
        reason = _bounded(source, failure.reason, limits.EXCERPT_CHARS)
        raise CouldNotCheck(f"{source.name}: {reason}", failure.for_operator) from None
    except Exception as error:
        logger.exception("Reading the source %s failed.", source.name)
        reason = f"{source.name}: it could not be read, and the worker's log says why."
        raise CouldNotCheck(reason, repr(error)) from None


def measure(source: Source, query: Query) -> Reading:
    value, excerpt = _ask(source, "measure", query)
    if not math.isfinite(value):
        raise CouldNotCheck(f"{source.name}: the answer is not a finite number.")
    excerpt = _bounded(source, excerpt, limits.EXCERPT_CHARS)
    return Reading(**dict(query), value=value, excerpt=excerpt, read_at=timezone.now())


def describe(source: Source) -> str:
    """Its files, tables, metrics or tools. This is also the connection test."""
    return _bounded(source, "\n".join(_ask(source, "describe")), DESCRIPTION_CHARS)


def describe_for(actor: Actor, name: str) -> str:
    source = get_source(actor.workspace, name)
    actor.require_probing()
    return describe(source)
