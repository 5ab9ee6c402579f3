"""Storing the rows of an exported workspace as they were, and rebuilding what follows from them."""

from typing import Any
from uuid import UUID

from django.db import IntegrityError
from django.db.models import Model

from tracker.access.actor import Actor
from tracker.actions.derived import summarise_afresh
from tracker.actions.reviews.settling import spread_distrust
from tracker.actions.writing import writing
from tracker.method.errors import Conflict
from tracker.method.roles import Power
from tracker.models import (
    AcknowledgedFlag,
    Channel,
    Event,
    FilePiece,
    Follow,
    Hypothesis,
    InboxItem,
    Insight,
    Workspace,
)

# For the rows that have no id of their own.
_IDENTIFIED_BY: dict[type[Model], tuple[str, str]] = {
    FilePiece: ("sha256", "number"),
    InboxItem: ("event_id", "recipient"),
    AcknowledgedFlag: ("hypothesis_id", "step"),
    Insight.hypotheses.through: ("insight_id", "hypothesis_id"),
}


def has_own_id(model: type[Model]) -> bool:
    return hasattr(model, "created_at")


def rows_not_here(model: type[Model], rows: list[Any]) -> list[Any]:
    here = model._default_manager.filter(id__in=[row.id for row in rows])
    ids = set(here.values_list("id", flat=True))
    return [row for row in rows if row.id not in ids]


def _not_duplicates(workspace: Workspace, model: type[Model], rows: list[Any]) -> list[Any]:
    first, second = _IDENTIFIED_BY[model]
    here = model._default_manager.filter(**{f"{first}__in": {getattr(row, first) for row in rows}})
    if model is FilePiece:
        here = here.filter(workspace=workspace)
    taken = set(here.values_list(first, second))
    by_key = {(getattr(row, first), getattr(row, second)): row for row in rows}
    return [row for key, row in by_key.items() if key not in taken]


def _point_at_stored_events(workspace: Workspace, items: list[Any]) -> None:
    """The file names an event by its id, and the table by its place in this database's log."""
    events = workspace.event_set.filter(id__in=[item.event_id for item in items])
    sequences = dict(events.values_list("id", "sequence"))
    for item in items:
        item.event_id = sequences[item.event_id]


def _without_clashes(workspace: Workspace, model: type[Model], rows: list[Any]) -> list[Any]:
    """What the workspace already has under the same id or name stays as it is."""
    if model is InboxItem:
        _point_at_stored_events(workspace, rows)
    rows = (
        rows_not_here(model, rows) if has_own_id(model) else _not_duplicates(workspace, model, rows)
    )
    if model is Channel:
        defined = set(workspace.channel_set.values_list("name", flat=True))
        return [row for row in rows if row.name not in defined]
    if model is Follow:
        chosen = set(
            workspace.follow_set.exclude(channel=None).values_list("channel", "created_by")
        )
        return [row for row in rows if (row.channel, row.created_by) not in chosen]
    if model is Hypothesis:
        taken = workspace.hypothesis_set.filter(import_id__in=[row.import_id for row in rows])
        ids = set(taken.values_list("import_id", flat=True))
        for row in rows:
            row.import_id = None if row.import_id in ids else row.import_id
    return rows


def restore_rows(actor: Actor, model: type[Model], rows: list[Any]) -> None:
    """Adds those that aren't here yet."""
    try:
        with writing(actor, Power.ADMINISTER, notifies=False) as journal:
            journal.lock_workspace()
            for row in _without_clashes(actor.workspace, model, rows):
                (journal.append if model is Event else journal.rows.add)(row)
    except IntegrityError as error:
        raise Conflict(
            f"The file's {model._meta.verbose_name_plural} conflict with each other or with this "
            f"workspace ({error}). Import it into a new one."
        ) from None


def restore_summaries(actor: Actor, hypothesis_ids: list[UUID]) -> None:
    """Once their events are in. The file's own may be from a release with other rules."""
    with writing(actor, Power.ADMINISTER, notifies=False) as journal:
        journal.lock_workspace()
        journal.versioned.update(hypothesis_ids)
        hypotheses = journal.lock_all(hypothesis_ids)
        summarise_afresh(hypotheses)
        for held in journal.held_subjects():
            if held.row.own_distrust or held.row.distrust:
                spread_distrust(journal, held.row)
