"""The frame around every change to the record: one transaction, its locks and its events."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from datetime import datetime
from functools import cached_property
from typing import Any, Generic, NamedTuple, TypeVar
from uuid import UUID

from django.utils import timezone
from pydantic_core import to_jsonable_python

from tracker.access.actor import Actor
from tracker.method.errors import Conflict
from tracker.method.events import EventType
from tracker.method.hints import Notice
from tracker.method.roles import Power
from tracker.method.signals import SIGNAL_TYPES, priority_of
from tracker.models import Event, Hypothesis, InboxItem
from tracker.models.locking import lock_workspace, write_transaction
from tracker.queries.hypotheses import hypotheses_in
from tracker.queries.lookup import Id, as_uuid, not_found

Value = TypeVar("Value")

_COLUMNS = [field.attname for field in Hypothesis._meta.concrete_fields]


class Written(NamedTuple, Generic[Value]):
    value: Value
    warnings: list[Notice]


class Journal:
    """Collects one action's changes and writes them together when the action ends.

    Locks are taken in one order, so two actions never wait on each other: first the workspace,
    if relationships change, then hypotheses by id. They are "no key" locks, which let another
    action add a signal to a locked neighbour's timeline without waiting for it.
    """

    def __init__(self, actor: Actor) -> None:
        self.actor = actor
        self.workspace = actor.workspace
        self.warnings: list[Notice] = []
        self._held: dict[UUID, tuple[Hypothesis, dict[str, Any]]] = {}
        self._versioned: set[UUID] = set()
        self._events: list[Event] = []
        self._deliveries: list[InboxItem] = []

    @cached_property
    def now(self) -> datetime:
        # First read after the locks are held, so times follow the order of the writes.
        return self.actor.at or timezone.now()

    @property
    def stamp(self) -> dict[str, Any]:
        """The fields that every new row of the record starts with."""
        return {"workspace": self.workspace, "created_by": self.actor.name, "created_at": self.now}

    def lock_workspace(self) -> None:
        lock_workspace(self.workspace)

    def lock(self, hypothesis_id: Id) -> Hypothesis:
        return self.lock_all([hypothesis_id])[0]

    def lock_all(self, hypothesis_ids: Iterable[Id]) -> list[Hypothesis]:
        ids = [as_uuid(hypothesis_id, "hypothesis") for hypothesis_id in hypothesis_ids]
        wanted = hypotheses_in(self.workspace).filter(id__in=set(ids) - set(self._held))
        for hypothesis in wanted.select_for_update(no_key=True).order_by("id"):
            self._hold(hypothesis)
        if not self._held.keys() >= set(ids):
            raise not_found("hypothesis")
        return [self._held[hypothesis_id][0] for hypothesis_id in ids]

    def insert(self, hypothesis: Hypothesis) -> None:
        hypothesis.save(force_insert=True)
        self._versioned.add(hypothesis.id)
        self._hold(hypothesis)

    def _hold(self, hypothesis: Hypothesis) -> None:
        """Whatever is assigned to a held hypothesis is saved when the action ends."""
        self._held[hypothesis.id] = hypothesis, {n: getattr(hypothesis, n) for n in _COLUMNS}

    def record(
        self, event_type: EventType, about: Hypothesis | None = None, /, **data: Any
    ) -> Event:
        kind, credential = self.actor.credential
        event = Event(
            **self.stamp,
            hypothesis=about,
            event_type=event_type.value,
            data=to_jsonable_python(data),
            credential_kind=kind,
            credential=credential,
        )
        self._events.append(event)
        if about and self._author_hears(about, event):
            self._deliveries.append(
                InboxItem(
                    event=event,
                    workspace=self.workspace,
                    hypothesis=about,
                    recipient=about.created_by,
                    priority=priority_of(event_type),
                )
            )
        return event

    def _author_hears(self, hypothesis: Hypothesis, event: Event) -> bool:
        if event.event_type in SIGNAL_TYPES:
            return not hypothesis.is_archived
        # The step in confidence that comes with evidence is part of that news, not more of it.
        if event.event_type == EventType.CONFIDENCE_CHANGED and "evidence_id" in event.data:
            return False
        return hypothesis.created_by != self.actor.name

    def written(self, value: Value) -> Written[Value]:
        return Written(value, list(dict.fromkeys(self.warnings)))

    def flush(self) -> None:
        """Write what has been collected, so that queries see it."""
        changed_by_author = [
            hypothesis.id
            for hypothesis, before in list(self._held.values())
            if self._save(hypothesis, before) and hypothesis.created_by == self.actor.name
        ]
        if changed_by_author:
            unread = InboxItem.objects.filter(hypothesis__in=changed_by_author, read_at=None)
            unread.update(read_at=self.now)
        Event.objects.bulk_create(self._events)
        InboxItem.objects.bulk_create(self._deliveries)
        self._events, self._deliveries = [], []

    def _save(self, hypothesis: Hypothesis, before: dict[str, Any]) -> bool:
        changed = [name for name in _COLUMNS if getattr(hypothesis, name) != before[name]]
        if not changed:
            return False
        # Archiving leaves everything else alone, so restoring gives back exactly what was there.
        if changed != ["is_archived"] and hypothesis.id not in self._versioned:
            self._versioned.add(hypothesis.id)
            hypothesis.version += 1
            hypothesis.updated_at = self.now
            changed += ["version", "updated_at"]
        hypothesis.save(update_fields=changed)
        self._hold(hypothesis)
        return True


@contextmanager
def writing(actor: Actor, needs: Power = Power.WRITE) -> Iterator[Journal]:
    actor.require(needs)
    actor.check_name()
    with write_transaction():
        journal = Journal(actor)
        yield journal
        journal.flush()


def check_version(current: int, expected: int | None) -> None:
    if expected is not None and expected != current:
        raise Conflict(
            f"This has changed since you read it: it is at version {current}, not {expected}. "
            "Read it again, then repeat your change."
        )


def assign(row: Any, values: dict[str, Any]) -> dict[str, dict[str, Any]]:
    """Set `values` on `row`, and return the old and new value of each one that differed."""
    changes = {
        name: {"old": getattr(row, name), "new": value}
        for name, value in values.items()
        if getattr(row, name) != value
    }
    for name, change in changes.items():
        setattr(row, name, change["new"])
    return changes
