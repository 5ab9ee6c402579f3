"""Storing imported forecasts in bulk, with their own dates and no claim about the gate."""

from collections.abc import Iterator
from datetime import datetime
from typing import Any

from pydantic import BaseModel
from pydantic_core import to_jsonable_python

from tracker.access.actor import Actor
from tracker.actions.confidence import SPARKLINE_POINTS
from tracker.actions.hypotheses import index_in_bulk
from tracker.actions.journal import Journal, writing
from tracker.method import fields
from tracker.method.confidence import UNSTATED
from tracker.method.events import EventType
from tracker.method.lifecycle import Status
from tracker.method.roles import Power
from tracker.method.times import OptionalMoment, as_deadline, as_instant
from tracker.models import Event, Hypothesis, Workspace
from tracker.models.base import new_id
from tracker.queries.hypotheses import hypotheses_in, search_text_of

_COPIED = {"statement", "description", "context", "falsification_criteria", "channel", "tags"}


class Forecast(BaseModel):
    statement: fields.Statement
    confidence: fields.Probability | None = None
    outcome: Status | None = None
    created_by: fields.OptionalName = None
    created_at: OptionalMoment = None
    deadline: OptionalMoment = None
    concluded_at: OptionalMoment = None
    channel: fields.OptionalChannel = None
    tags: fields.Tags = []
    context: fields.OptionalText = None
    description: fields.OptionalText = None
    falsification_criteria: fields.OptionalText = None
    # Later changes of mind, oldest first.
    updates: list[tuple[datetime, fields.Probability]] = []
    import_id: str = ""


def _hypothesis(journal: Journal, row: Forecast) -> Hypothesis:
    zone, verdict = journal.workspace.zone, row.outcome and row.outcome.value
    concluded_at = as_instant(row.concluded_at, zone) if row.concluded_at and verdict else None
    created_at = as_instant(row.created_at, zone) if row.created_at else concluded_at or journal.now
    deadline = as_deadline(row.deadline, zone) if row.deadline else None
    trail = [UNSTATED if row.confidence is None else row.confidence, *(p for _, p in row.updates)]
    hypothesis_id = new_id()
    hypothesis = Hypothesis(
        **row.model_dump(include=_COPIED),
        id=hypothesis_id,
        lineage=hypothesis_id,
        workspace=journal.workspace,
        created_by=row.created_by or journal.actor.name,
        created_at=created_at,
        updated_at=max(created_at, concluded_at or created_at, *(at for at, _ in row.updates)),
        status=verdict or Status.ACTIVE.value,
        verdict=verdict,
        concluded_at=concluded_at,
        deadline=deadline,
        deadline_at_start=deadline,
        initial_confidence=trail[0],
        confidence=trail[-1],
        confidence_stated=row.confidence is not None,
        opening_forecast=row.confidence,
        last_forecast=trail[-1] if verdict and row.confidence is not None else None,
        recent_confidences=[round(p, 3) for p in trail[-SPARKLINE_POINTS:]],
        imported_at=journal.now,
        import_id=row.import_id,
    )
    hypothesis.search_text = search_text_of(hypothesis)
    return hypothesis


def _events(journal: Journal, hypothesis: Hypothesis, row: Forecast) -> Iterator[Event]:
    kind, credential = journal.actor.credential

    def event(event_type: EventType, at: datetime, **data: Any) -> Event:
        return Event(
            workspace=journal.workspace,
            hypothesis=hypothesis,
            event_type=event_type.value,
            data=to_jsonable_python({**data, "imported": True}),
            created_by=hypothesis.created_by,
            created_at=at,
            credential_kind=kind,
            credential=credential,
        )

    status, confidence = (
        Status.TESTING if row.outcome else Status.ACTIVE,
        hypothesis.initial_confidence,
    )
    opening = row.model_dump(include=_COPIED, exclude_defaults=True)
    yield event(
        EventType.CREATED, hypothesis.created_at, **opening, status=status, confidence=confidence
    )
    for at, new in row.updates:
        yield event(
            EventType.CONFIDENCE_CHANGED,
            at,
            old_confidence=confidence,
            new_confidence=new,
            reason=None,
        )
        confidence = new
    if row.outcome:
        yield event(
            EventType.STATUS_CHANGED,
            hypothesis.updated_at,
            old_status=status,
            new_status=row.outcome,
        )


def imported_before(workspace: Workspace, batch: list[Forecast]) -> dict[str | None, str]:
    """The statement now stored under each import id of `batch` that is already here."""
    here = hypotheses_in(workspace).filter(import_id__in=[row.import_id for row in batch])
    return dict(here.values_list("import_id", "statement"))


def store_forecasts(actor: Actor, batch: list[Forecast]) -> dict[str | None, str]:
    """Adds the rows that are new, and returns `imported_before` for the rest."""
    with writing(actor, Power.ADMINISTER) as journal:
        journal.lock_workspace()
        here = imported_before(actor.workspace, batch)
        made = [(_hypothesis(journal, row), row) for row in batch if row.import_id not in here]
        hypotheses = Hypothesis.objects.bulk_create(hypothesis for hypothesis, _ in made)
        index_in_bulk(journal, hypotheses)
        Event.objects.bulk_create(event for pair in made for event in _events(journal, *pair))
        return here
