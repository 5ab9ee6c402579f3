"""A spreadsheet's row as a hypothesis, with its own dates and no claim about the gate."""

from datetime import datetime
from functools import partial
from operator import itemgetter
from typing import Any

from pydantic import BaseModel

from tracker.actions.confidence import stated_confidence
from tracker.actions.journal import Journal
from tracker.method import fields
from tracker.method.confidence import UNSTATED
from tracker.method.events import hypotheses as events
from tracker.method.events.forecasts import ForecastGiven
from tracker.method.lifecycle import Status
from tracker.method.times import OptionalMoment, as_deadline, as_instant
from tracker.models import Forecast, Hypothesis
from tracker.models.base import new_id

_COPIED = {"statement", "description", "context", "falsification_criteria", "channel", "tags"}
_VOIDED = "It was voided before it was imported."


class ImportedForecaster(BaseModel):
    name: str
    # Oldest first.
    forecasts: list[tuple[datetime, fields.Probability]]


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
    experimental_design: fields.ObjectOrText = None
    outcome_text: fields.ObjectOrText = None
    # These three come only from our own CSV.
    later_confidence: fields.Probability | None = None
    voided_at: OptionalMoment = None
    is_archived: bool = False
    # Later changes of mind, oldest first.
    updates: list[tuple[datetime, fields.Probability]] = []
    # Everyone who forecast it, its author too.
    forecasters: list[ImportedForecaster] = []
    import_id: str = ""
    # Release 1.0.0 made a hypothesis for each forecaster, under these ids.
    earlier_ids: dict[str, str] = {}
    # Other ways to know it again. See `ImportedItem` for the hashes.
    own_id: str | None = None
    id_while_open: str | None = None
    cells_hash: str | None = None
    forecast_hash: str | None = None
    reading_hash: str | None = None

    @property
    def texts(self) -> dict[str, Any]:
        copied = {name: getattr(self, name) for name in _COPIED}
        return {
            **copied,
            "experimental_design": self.experimental_design,
            "outcome": self.outcome_text,
        }


def _hypothesis(journal: Journal, row: ImportedRow) -> Hypothesis:
    zone, verdict = journal.workspace.zone, row.outcome and row.outcome.value
    concluded_at = as_instant(row.concluded_at, zone) if row.concluded_at and verdict else None
    created_at = as_instant(row.created_at, zone) if row.created_at else concluded_at or journal.now
    deadline = as_deadline(row.deadline, zone) if row.deadline else None
    if row.later_confidence is not None:
        row.updates = [(created_at, row.later_confidence)]
    voided_at = as_instant(row.voided_at, zone) if row.voided_at and verdict else None
    trail = [UNSTATED if row.confidence is None else row.confidence, *(p for _, p in row.updates)]
    hypothesis_id = new_id()
    return Hypothesis(
        **row.texts,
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
        voided_at=voided_at,
        void_reason=_VOIDED if voided_at else None,
        is_archived=row.is_archived,
        imported_at=journal.now,
        import_id=row.import_id,
    )


def _colleagues(row: ImportedRow) -> list[ImportedForecaster]:
    """The author's own forecasts are the hypothesis's confidence."""
    return [each for each in row.forecasters if each.name != row.created_by]


def add_forecasts(
    journal: Journal, hypothesis: Hypothesis, forecasters: list[ImportedForecaster]
) -> None:
    given = [(at, each.name, said) for each in forecasters for at, said in each.forecasts]
    for at, name, probability in sorted(given, key=itemgetter(0)):
        stamp = {**journal.stamp, "created_by": name, "created_at": at}
        forecast = Forecast(**stamp, hypothesis=hypothesis, probability=probability)
        event = ForecastGiven(forecast_id=journal.rows.add(forecast).id, imported=True)
        journal.record(event, hypothesis, at=at, by=name)


def _log_history(journal: Journal, hypothesis: Hypothesis, row: ImportedRow) -> None:
    record = partial(journal.record, about=hypothesis, by=hypothesis.created_by)
    status = Status.TESTING if row.outcome else Status.ACTIVE
    confidence = hypothesis.initial_confidence
    created = events.Created(
        **row.texts,
        status=status,
        confidence=confidence,
        confidence_stated=hypothesis.confidence_stated,
        imported=True,
    )
    record(created, at=hypothesis.created_at)
    for at, new in row.updates:
        step = events.ConfidenceChanged(
            old_confidence=confidence, new_confidence=new, reason=None, imported=True
        )
        record(step, at=at)
        confidence = new
    add_forecasts(journal, hypothesis, _colleagues(row))
    if row.outcome:
        verdict = events.StatusChanged(old_status=status, new_status=row.outcome, imported=True)
        record(verdict, at=hypothesis.updated_at)
        if hypothesis.voided_at:
            record(
                events.Voided(verdict=row.outcome, reason=_VOIDED), at=hypothesis.voided_at, by=None
            )
    if row.is_archived:
        record(events.Archived(), by=None)


def add_row(journal: Journal, row: ImportedRow) -> Hypothesis:
    hypothesis = journal.rows.add(_hypothesis(journal, row))
    _log_history(journal, hypothesis, row)
    hypothesis.distrust = hypothesis.own_distrust and str(hypothesis.own_distrust)
    return hypothesis


def conclude_row(journal: Journal, hypothesis: Hypothesis, row: ImportedRow) -> None:
    """For one that was open when it was imported."""
    assert row.outcome
    old, hypothesis.status, hypothesis.verdict = (
        hypothesis.status,
        row.outcome.value,
        row.outcome.value,
    )
    hypothesis.concluded_at = row.concluded_at and as_instant(
        row.concluded_at, journal.workspace.zone
    )
    hypothesis.last_forecast = stated_confidence(hypothesis)
    verdict = events.StatusChanged(old_status=old, new_status=row.outcome, imported=True)
    journal.record(verdict, hypothesis, at=hypothesis.concluded_at, by=hypothesis.created_by)
