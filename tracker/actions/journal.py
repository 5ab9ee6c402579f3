"""What one action has locked, changed and logged so far."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from datetime import datetime
from functools import cached_property
from typing import Any, Generic, NamedTuple, TypeVar
from uuid import UUID

from django.utils import timezone

from tracker.access.actor import Actor
from tracker.actions import log
from tracker.actions.rows import Held, Rows
from tracker.method import summary
from tracker.method.errors import InvalidField, Unavailable
from tracker.method.events.base import Payload
from tracker.method.events.signals import Signal
from tracker.method.hints import Notice
from tracker.method.tallies import Tallies
from tracker.models import (
    Event,
    Evidence,
    Forecast,
    Hypothesis,
    Investigation,
    Relationship,
    Subject,
)
from tracker.models.locking import BUSY, current_action_id, lock_workspace
from tracker.models.subject import UNVERSIONED
from tracker.queries.history import as_logged, facts_of
from tracker.queries.hypotheses import hypotheses_in, lock_unless_on_board
from tracker.queries.lookup import Id, as_uuid, find, not_found
from tracker.queries.subjects import SubjectId

Value = TypeVar("Value")


class Written(NamedTuple, Generic[Value]):
    value: Value
    warnings: list[Notice]


class Journal:
    """`writing` makes one for each action.

    Locks are taken in one order, so two actions never wait on each other: first the workspace,
    if relationships change, then an investigation, then hypotheses by id. They are "no key"
    locks, which let another action add a signal to a locked neighbour without waiting for it.
    """

    def __init__(self, actor: Actor) -> None:
        self.actor = actor
        self.workspace = actor.workspace
        self.rows = Rows(self._prepare_subjects)
        self.events: list[Event] = []
        self.warnings: list[Notice] = []
        # Each locked investigation, with the function that ends its board's work once it has one.
        self.board_closers: dict[UUID, Callable[[], None] | None] = {}
        # Hypotheses that get no signals from this action.
        self.unsignalled: set[UUID] = set()
        # Current links by hypothesis, for as long as this action changes none.
        self.links: dict[UUID, list[Relationship]] = {}
        # Hypotheses whose version this action has raised, or must leave alone.
        self.versioned: set[UUID] = set()
        # What deleted rows had added to the totals. Only undoing an import deletes any.
        self.deleted = Tallies()
        # Imports and the demo tell of the past, so they send nothing out.
        self.is_news = actor.at is None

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
        for wanted in self._not_held(ids):
            if hypothesis := lock_unless_on_board(self.workspace, wanted):
                self.rows.hold(hypothesis)
        if missing := self._not_held(ids):
            self._lock_investigations_of(missing)
        return [held for wanted in ids if (held := self.rows.get(Hypothesis, wanted))]

    def lock_subject(self, wanted: SubjectId) -> Subject:
        is_hypothesis = wanted.noun == Hypothesis.noun
        return self.lock(wanted.id) if is_hypothesis else self.lock_investigation(wanted.id)

    def held_subjects(self) -> list[Held]:
        return self.rows.all(Hypothesis) + self.rows.all(Investigation)

    @contextmanager
    def on_behalf_of(self, name: str) -> Iterator[None]:
        """What is written bears `name`, and the log still shows whose credential it came with."""
        actor, self.actor = self.actor, self.actor.named(name)
        yield
        self.actor = actor

    def _not_held(self, ids: list[UUID]) -> list[UUID]:
        return sorted({each for each in ids if not self.rows.get(Hypothesis, each)})

    def _lock_investigations_of(self, ids: list[UUID]) -> None:
        # A change to one explanation can move all the others, so its whole board is locked.
        found = hypotheses_in(self.workspace).filter(id__in=ids)
        for board_id in sorted(set(found.exclude(board=None).values_list("board", flat=True))):
            self.lock_investigation(board_id)
        if self._not_held(ids):
            # It moved to another board while this action waited, or was never there.
            raise Unavailable(BUSY) if found.count() == len(ids) else not_found("hypothesis")

    def lock_investigation(self, investigation_id: Id) -> Investigation:
        """Together with the hypotheses on its board."""
        wanted = as_uuid(investigation_id, "investigation")
        if held := self.rows.get(Investigation, wanted):
            return held
        investigations = self.workspace.investigation_set.select_for_update(no_key=True)
        investigation = self.rows.hold(find(investigations, wanted, "investigation"))
        members = hypotheses_in(self.workspace).filter(board=wanted).select_for_update(no_key=True)
        for hypothesis in members.order_by("id"):
            self.rows.hold(hypothesis)
        self.board_closers[wanted] = None
        return investigation

    def record(
        self,
        payload: Payload,
        about: Subject | None = None,
        *,
        at: datetime | None = None,
        by: str | None = None,
    ) -> Event:
        """Logs an event, and takes it into its hypothesis's summary. Imports give `at` and `by`."""
        author = replace(self.actor, name=by) if by else self.actor
        event = log.new_entry(Event, payload, author, current_action_id(), at or self.now)
        if isinstance(about, Hypothesis):
            event.hypothesis = about
        # A signal changes nothing in its receiver, which is neither locked nor loaded whole.
        if isinstance(about, Hypothesis) and not isinstance(payload, Signal):
            evidence = self.rows.get(Evidence, payload.named_evidence())
            forecast = self.rows.get(Forecast, payload.named_forecast())
            facts = facts_of(evidence) if evidence else None
            summary.advance(about, as_logged(event, payload, facts, forecast))
        elif isinstance(about, Investigation):
            event.investigation = about
        self.append(event)
        return event

    def append(self, event: Event) -> None:
        self.events.append(self.rows.add(event))

    def flag_slip(self, field: str, notice: Notice) -> None:
        """For input that looks like a slip: a refusal or a warning, by the caller's policy."""
        if not self.actor.policy.may_keep_slips:
            raise InvalidField(field, notice.message)
        self.warnings.append(notice)

    def written(self, value: Value) -> Written[Value]:
        return Written(value, list(dict.fromkeys(self.warnings)))

    def _prepare_subjects(self, unsaved: list[Held]) -> None:
        for held in unsaved:
            if isinstance(held.row, Subject):
                held.row.owner = held.row.owner or held.row.created_by
            if not isinstance(hypothesis := held.row, Hypothesis):
                continue
            hypothesis.search_text = summary.search_text_of(hypothesis)
            # Archiving leaves the version alone, so restoring gives back exactly what was there.
            is_edit = held.original and set(held.unsaved_columns()) - {"is_archived", *UNVERSIONED}
            if is_edit and hypothesis.id not in self.versioned:
                self.versioned.add(hypothesis.id)
                hypothesis.version += 1
                hypothesis.updated_at = self.now
