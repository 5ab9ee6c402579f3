"""Reading the access log."""

from collections.abc import Iterator
from datetime import tzinfo
from itertools import chain
from typing import Any

from django.db.models import Q, QuerySet
from pydantic import BaseModel, Field

from tracker.access.actor import Actor
from tracker.method import fields
from tracker.method.events import ACCESS_EVENTS
from tracker.method.events.access import Area
from tracker.method.roles import Power
from tracker.method.times import OptionalMoment, as_instant, end_of
from tracker.models import AccessEvent

COLUMNS = ("created_at", "event_type", "created_by", "credential_kind", "credential")


class AccessFilter(BaseModel):
    area: Area | None = None
    who: fields.OptionalName = Field(
        None, description="A name or a key's prefix: what it did, and what was done to it."
    )
    since: OptionalMoment = None
    until: OptionalMoment = Field(None, description="A date alone means the end of that day.")


def access_log(reader: Actor, wanted: AccessFilter, zone: tzinfo) -> QuerySet[AccessEvent]:
    """Newest first. A superuser also reads of accounts that are in no workspace."""
    reader.require(Power.ADMINISTER)
    visible = Q(workspace=reader.workspace)
    if reader.user and reader.user.is_superuser:
        visible |= Q(workspace=None)
    entries = AccessEvent.objects.filter(visible).order_by("-sequence")
    if wanted.area:
        types = [name for name, each in ACCESS_EVENTS.items() if each.area == wanted.area]  # type: ignore[attr-defined]
        entries = entries.filter(event_type__in=types)
    if wanted.who:
        places = ("created_by", "credential", "data__username", "data__prefix")
        entries = entries.filter(
            Q(*((f"{each}__icontains", wanted.who) for each in places), _connector="OR")
        )
    if wanted.since:
        entries = entries.filter(created_at__gte=as_instant(wanted.since, zone))
    if wanted.until:
        entries = entries.filter(created_at__lte=end_of(wanted.until, zone))
    return entries


def _shown(value: Any) -> str:
    if isinstance(value, dict):
        return f"{_shown(value['old'])} → {_shown(value['new'])}"
    if isinstance(value, list):
        return ", ".join(map(_shown, value))
    return {True: "on", False: "off"}[value] if isinstance(value, bool) else str(value)


def details_of(entry: AccessEvent) -> list[str]:
    return [
        f"{name.replace('_', ' ').capitalize()}: {_shown(entry.data[name])}"
        for name, value in entry.payload
        if value
    ]


def as_table(entries: QuerySet[AccessEvent]) -> Iterator[tuple[Any, ...]]:
    rows = (
        (*(getattr(entry, name) for name in COLUMNS), "; ".join(details_of(entry)))
        for entry in entries.iterator(500)
    )
    return chain([(*COLUMNS, "details")], rows)
