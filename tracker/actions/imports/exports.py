"""Storing the rows of an exported workspace as they were, and rebuilding what follows from them."""

from typing import Any
from uuid import UUID

from django.db.models import Model

from tracker.access.actor import Actor
from tracker.actions.access_log import administering
from tracker.actions.derived import summarise_afresh
from tracker.actions.imports.runs import update_import
from tracker.actions.imports.staging import move_record
from tracker.actions.reviews.settling import spread_distrust
from tracker.actions.workspaces import WorkspaceChanges, update_workspace
from tracker.actions.writing import writing
from tracker.method.roles import Power
from tracker.models import Event, Import, InboxItem, Workspace


def _point_at_stored_events(items: list[Any]) -> None:
    """The file names an event by its id, and the table by its place in this database's log."""
    events = Event.objects.filter(id__in=[item.event_id for item in items])
    sequences = dict(events.values_list("id", "sequence"))
    for item in items:
        item.event_id = sequences[item.event_id]


def stage_rows(staging: Workspace, model: type[Model], rows: list[Any]) -> None:
    with writing(Actor.of_command(staging), Power.ADMINISTER, notifies=False) as journal:
        if model is InboxItem:
            _point_at_stored_events(rows)
        for row in rows:
            (journal.append if model is Event else journal.rows.add)(row)


def restore_summaries(staging: Workspace, hypothesis_ids: list[UUID]) -> None:
    """Once their events are in. The file's own may be from a release with other rules."""
    with writing(Actor.of_command(staging), Power.ADMINISTER, notifies=False) as journal:
        journal.versioned.update(hypothesis_ids)
        hypotheses = journal.lock_all(hypothesis_ids)
        summarise_afresh(hypotheses)
        for held in journal.held_subjects():
            if held.row.own_distrust or held.row.distrust:
                spread_distrust(journal, held.row)


def reveal(actor: Actor, run: Import, staging: Workspace, settings: WorkspaceChanges) -> None:
    """All of it appears at once."""
    events = staging.event_set.count()
    with administering(actor) as actor:
        if not actor.workspace.event_set.exists():
            update_import(run, filled_with=events)
        update_workspace(actor, settings)
        move_record(staging, actor.workspace)
