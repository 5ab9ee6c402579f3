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
from tracker.actions.investigations.held import HeldBoard
from tracker.actions.memory import REMEMBERED_COLUMNS, remember_verdicts
from tracker.actions.tallies import Tallies
from tracker.method import moves
from tracker.method.errors import Conflict, InvalidField, Unavailable
from tracker.method.events import EventType
from tracker.method.hints import Notice
from tracker.method.roles import Power
from tracker.method.signals import SIGNAL_TYPES, priority_of
from tracker.models import Event, Evidence, Hypothesis, InboxItem, Relationship, direct
from tracker.models.locking import BUSY, lock_workspace, write_transaction
from tracker.queries.hypotheses import hypotheses_in, lock_unless_on_board
from tracker.queries.lookup import Id, as_uuid, find, not_found
from tracker.queries.steps import confidence_steps

Value = TypeVar("Value")

_COLUMNS = [field.attname for field in Hypothesis._meta.concrete_fields]


class Written(NamedTuple, Generic[Value]):
    value: Value
    warnings: list[Notice]


class Journal:
    """Collects one action's changes and writes them together when the action ends.

    Locks are taken in one order, so two actions never wait on each other: first the workspace,
    if relationships change, then an investigation, then hypotheses by id. They are "no key"
    locks, which let another action add a signal to a locked neighbour without waiting for it.
    """

    def __init__(self, actor: Actor) -> None:
        self.actor = actor
        self.workspace = actor.workspace
        self.warnings: list[Notice] = []
        self._held: dict[UUID, tuple[Hypothesis, dict[str, Any]]] = {}
        self.boards: dict[UUID, HeldBoard] = {}
        self.unsignalled: set[UUID] = set()
        self.retracted: set[UUID] = set()
        # Current links by hypothesis, for as long as this action changes none.
        self.links: dict[UUID, list[Relationship]] = {}
        self.new_evidence: list[Evidence] = []
        self.tallies = Tallies()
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
        for wanted in sorted(set(ids) - set(self._held)):
            if hypothesis := lock_unless_on_board(self.workspace, wanted):
                self._hold(hypothesis)
        if missing := set(ids) - set(self._held):
            self._lock_boards_of(missing)
        return [self._held[hypothesis_id][0] for hypothesis_id in ids]

    def _lock_boards_of(self, ids: set[UUID]) -> None:
        # A change to one explanation can move all the others, so its whole board is held.
        elsewhere = hypotheses_in(self.workspace).filter(id__in=ids)
        for board_id in sorted(set(elsewhere.exclude(board=None).values_list("board", flat=True))):
            self.lock_board(board_id)
        if not self._held.keys() >= ids:
            # It moved to another board while this action waited, or was never there.
            raise Unavailable(BUSY) if elsewhere.count() == len(ids) else not_found("hypothesis")

    def _lock_members(self, board_id: UUID) -> list[Hypothesis]:
        rows = hypotheses_in(self.workspace).filter(board=board_id).select_for_update(no_key=True)
        locked = list(rows.order_by("id"))
        for hypothesis in locked:
            self._hold(hypothesis)
        return locked

    def lock_board(self, investigation_id: Id) -> HeldBoard:
        wanted = as_uuid(investigation_id, "investigation")
        if wanted not in self.boards:
            rows = self.workspace.investigation_set.select_for_update(no_key=True)
            investigation = find(rows, wanted, "investigation")
            self.boards[wanted] = HeldBoard(self, investigation, self._lock_members(wanted))
        return self.boards[wanted]

    def close_boards(self) -> None:
        while self.boards:
            self.boards.popitem()[1].close()

    def insert(self, hypothesis: Hypothesis) -> None:
        direct.insert([hypothesis])
        self.tallies.count(vars(hypothesis))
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
        # A step in confidence that follows from evidence or a board is no news of its own.
        if event.event_type == EventType.CONFIDENCE_CHANGED and event.data.keys() & {
            "evidence_id",
            "investigation_id",
        }:
            return False
        return hypothesis.created_by != self.actor.name

    def object_to(self, field: str, notice: Notice) -> None:
        """Refuses a person, who can put it right at once. A program is only warned."""
        if self.actor.in_browser:
            raise InvalidField(field, notice.message)
        self.warnings.append(notice)

    def written(self, value: Value) -> Written[Value]:
        return Written(value, list(dict.fromkeys(self.warnings)))

    def flush(self) -> None:
        """Write what has been collected, so that queries see it."""
        changed_by_author, to_remember, to_reread = [], [], []
        for hypothesis, before in list(self._held.values()):
            changed = self._save(hypothesis, before)
            if changed and hypothesis.created_by == self.actor.name:
                changed_by_author.append(hypothesis.id)
            if hypothesis.retracted_count and {"confidence", "retracted_count"} & set(changed):
                to_reread.append(hypothesis)
            if REMEMBERED_COLUMNS.intersection(changed):
                to_remember.append(hypothesis)
        remember_verdicts(to_remember)
        direct.insert(self.new_evidence)
        if changed_by_author:
            unread = InboxItem.objects.filter(hypothesis__in=changed_by_author, read_at=None)
            unread.update(read_at=self.now)
        direct.insert(self._events)
        for item in self._deliveries:
            item.event_id = item.event.pk
        direct.insert(self._deliveries)
        self._events, self._deliveries, self.new_evidence = [], [], []
        self._reread_moves(to_reread)

    def _reread_moves(self, hypotheses: list[Hypothesis]) -> None:
        """A retraction changes what earlier steps meant, so the whole history is read again."""
        steps = confidence_steps([each.id for each in hypotheses])
        for hypothesis in hypotheses:
            hypothesis.has_risen = bool(moves.rises(steps[hypothesis.id]))
            hypothesis.has_fallen = bool(moves.falls(steps[hypothesis.id]))
            self._save(*self._held[hypothesis.id])

    def _save(self, hypothesis: Hypothesis, before: dict[str, Any]) -> list[str]:
        changed = [name for name in _COLUMNS if getattr(hypothesis, name) != before[name]]
        if not changed:
            return changed
        # Archiving leaves everything else alone, so restoring gives back exactly what was there.
        if changed != ["is_archived"] and hypothesis.id not in self._versioned:
            self._versioned.add(hypothesis.id)
            hypothesis.version += 1
            hypothesis.updated_at = self.now
            changed += ["version", "updated_at"]
        direct.update(hypothesis, changed)
        self.tallies.count(before, -1)
        self.tallies.count(vars(hypothesis))
        self._hold(hypothesis)
        return changed


@contextmanager
def writing(actor: Actor, needs: Power = Power.WRITE) -> Iterator[Journal]:
    actor.require(needs)
    actor.check_name()
    with write_transaction():
        journal = Journal(actor)
        yield journal
        journal.close_boards()
        journal.flush()
        journal.tallies.save(actor.workspace)


@contextmanager
def holding(
    actor: Actor, hypothesis_id: Id | None = None, investigation_id: Id | None = None
) -> Iterator[None]:
    """Locks for a door that reads a row and then calls an action on what it read."""
    with write_transaction():
        journal = Journal(actor)
        journal.lock_workspace()
        if investigation_id:
            journal.lock_board(investigation_id)
        if hypothesis_id:
            journal.lock(hypothesis_id)
        yield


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
