"""Storing imported forecasts in bulk, with their own dates and no claim about the gate."""

from datetime import datetime
from functools import partial

from pydantic import BaseModel

from tracker.access.actor import Actor
from tracker.actions.journal import Journal
from tracker.actions.writing import writing
from tracker.method import fields
from tracker.method.confidence import UNSTATED
from tracker.method.events import hypotheses as events
from tracker.method.lifecycle import Status
from tracker.method.roles import Power
from tracker.method.times import OptionalMoment, as_deadline, as_instant
from tracker.models import Hypothesis, Workspace
from tracker.models.base import new_id
from tracker.queries.hypotheses import hypotheses_in

_COPIED = {"statement", "description", "context", "falsification_criteria", "channel", "tags"}


class ImportedRow(BaseModel):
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


def _hypothesis(journal: Journal, row: ImportedRow) -> Hypothesis:
    zone, verdict = journal.workspace.zone, row.outcome and row.outcome.value
    concluded_at = as_instant(row.concluded_at, zone) if row.concluded_at and verdict else None
    created_at = as_instant(row.created_at, zone) if row.created_at else concluded_at or journal.now
    deadline = as_deadline(row.deadline, zone) if row.deadline else None
    trail = [UNSTATED if row.confidence is None else row.confidence, *(p for _, p in row.updates)]
    hypothesis_id = new_id()
    return Hypothesis(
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
        imported_at=journal.now,
        import_id=row.import_id,
    )


def _log_history(journal: Journal, hypothesis: Hypothesis, row: ImportedRow) -> None:
    record = partial(journal.record, about=hypothesis, by=hypothesis.created_by)
    status = Status.TESTING if row.outcome else Status.ACTIVE
    confidence = hypothesis.initial_confidence
    copied = row.model_dump(include=_COPIED)
    created = events.Created(**copied, status=status, confidence=confidence, imported=True)
    record(created, at=hypothesis.created_at)
    for at, new in row.updates:
        step = events.ConfidenceChanged(
            old_confidence=confidence, new_confidence=new, reason=None, imported=True
        )
        record(step, at=at)
        confidence = new
    if row.outcome:
        verdict = events.StatusChanged(old_status=status, new_status=row.outcome, imported=True)
        record(verdict, at=hypothesis.updated_at)


def imported_before(workspace: Workspace, batch: list[ImportedRow]) -> dict[str | None, str]:
    """The statement now stored under each import id of `batch` that is already here."""
    here = hypotheses_in(workspace).filter(import_id__in=[row.import_id for row in batch])
    return dict(here.values_list("import_id", "statement"))


def store_rows(actor: Actor, batch: list[ImportedRow]) -> dict[str | None, str]:
    """Adds the rows that are new, and returns `imported_before` for the rest."""
    with writing(actor, Power.ADMINISTER, notifies=False) as journal:
        journal.lock_workspace()
        here = imported_before(actor.workspace, batch)
        for row in batch:
            if row.import_id not in here:
                _log_history(journal, journal.rows.add(_hypothesis(journal, row)), row)
        return here
