"""Storing imported forecasts in bulk, with their own dates and no claim about the gate."""

from datetime import datetime
from functools import partial
from itertools import chain
from operator import itemgetter
from typing import NamedTuple

from pydantic import BaseModel

from tracker.access.actor import Actor
from tracker.actions.journal import Journal
from tracker.actions.writing import writing
from tracker.method import fields
from tracker.method.confidence import UNSTATED
from tracker.method.events import hypotheses as events
from tracker.method.events.forecasts import ForecastGiven
from tracker.method.lifecycle import Status
from tracker.method.roles import Power
from tracker.method.times import OptionalMoment, as_deadline, as_instant
from tracker.models import Forecast, Hypothesis, Workspace
from tracker.models.base import new_id
from tracker.queries.hypotheses import hypotheses_in

_COPIED = {"statement", "description", "context", "falsification_criteria", "channel", "tags"}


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
    # Later changes of mind, oldest first.
    updates: list[tuple[datetime, fields.Probability]] = []
    # Everyone who forecast it, its author too.
    forecasters: list[ImportedForecaster] = []
    import_id: str = ""
    # Release 1.0.0 made a hypothesis for each forecaster, under these ids.
    earlier_ids: dict[str, str] = {}


class Outcome(NamedTuple):
    """What storing a batch did, or would do."""

    # The statement now stored, for each import id of the batch that was here already.
    already_here: dict[str, str]
    forecasts: int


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


def _colleagues(row: ImportedRow) -> list[ImportedForecaster]:
    """The author's own forecasts are the hypothesis's confidence."""
    return [each for each in row.forecasters if each.name != row.created_by]


def _add_forecasts(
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
    copied = row.model_dump(include=_COPIED)
    created = events.Created(
        **copied,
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
    _add_forecasts(journal, hypothesis, _colleagues(row))
    if row.outcome:
        verdict = events.StatusChanged(old_status=status, new_status=row.outcome, imported=True)
        record(verdict, at=hypothesis.updated_at)


class _Known(NamedTuple):
    """A row that was imported before."""

    hypothesis: Hypothesis
    # Those of its forecasters who were not in the earlier file.
    newcomers: list[ImportedForecaster]


def _imported_before(workspace: Workspace, batch: list[ImportedRow]) -> dict[str, _Known]:
    ids = {row.import_id: [row.import_id, *row.earlier_ids.values()] for row in batch}
    wanted = hypotheses_in(workspace).filter(import_id__in=list(chain(*ids.values())))
    stored = {
        each.import_id: each
        for each in wanted.only("import_id", "statement", "ledger", "workspace")
    }
    known = {}
    for row in batch:
        if here := [stored[each] for each in ids[row.import_id] if each in stored]:
            names = {name for each in here for name in each.ledger.get("forecasters", ())}
            names |= {name for name, each in row.earlier_ids.items() if each in stored}
            newcomers = [each for each in row.forecasters if each.name not in names]
            known[row.import_id] = _Known(here[0], newcomers)
    return known


def _outcome(batch: list[ImportedRow], known: dict[str, _Known]) -> Outcome:
    added = (
        known[row.import_id].newcomers if row.import_id in known else row.forecasters
        for row in batch
    )
    return Outcome(
        {import_id: each.hypothesis.statement for import_id, each in known.items()},
        sum(len(each.forecasts) for forecasters in added for each in forecasters),
    )


def preview_rows(workspace: Workspace | None, batch: list[ImportedRow]) -> Outcome:
    return _outcome(batch, _imported_before(workspace, batch) if workspace else {})


def store_rows(actor: Actor, batch: list[ImportedRow]) -> Outcome:
    """Adds the rows that are new, and to the others their new forecasters."""
    with writing(actor, Power.ADMINISTER, notifies=False) as journal:
        journal.lock_workspace()
        known = _imported_before(actor.workspace, batch)
        for row in batch:
            if row.import_id not in known:
                _log_history(journal, journal.rows.add(_hypothesis(journal, row)), row)
            elif (here := known[row.import_id]).newcomers:
                _add_forecasts(journal, journal.lock(here.hypothesis.id), here.newcomers)
        return _outcome(batch, known)
