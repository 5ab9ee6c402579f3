"""Storing the rows of an exported workspace as they were, and rebuilding what follows from them."""

from typing import Any

from django.db import IntegrityError
from django.db.models import Model

from tracker.access.actor import Actor
from tracker.actions import memory
from tracker.actions.hypotheses import index_in_bulk
from tracker.actions.journal import writing
from tracker.method.errors import Conflict
from tracker.method.roles import Power
from tracker.models import Channel, Event, Hypothesis, InboxItem, Insight, Investigation
from tracker.queries.hypotheses import search_text_of


def rows_not_here(model: type[Model], rows: list[Any]) -> list[Any]:
    if not hasattr(model, "created_at"):
        return rows
    here = set(
        model._default_manager.filter(id__in=[row.id for row in rows]).values_list("id", flat=True)
    )
    return [row for row in rows if row.id not in here]


def _make_room(actor: Actor, model: type[Model], rows: list[Any]) -> list[Any]:
    """What the workspace already has under the same name stays as it is."""
    workspace = actor.workspace
    if model is Channel:
        defined = set(workspace.channel_set.values_list("name", flat=True))
        return [row for row in rows if row.name not in defined]
    if model is Hypothesis:
        taken = workspace.hypothesis_set.filter(import_id__in=[row.import_id for row in rows])
        ids = set(taken.values_list("import_id", flat=True))
        for row in rows:
            row.search_text = search_text_of(row)
            row.import_id = None if row.import_id in ids else row.import_id
    if model is InboxItem:
        events = Event.objects.filter(workspace=workspace, id__in=[row.event_id for row in rows])
        sequences = dict(events.values_list("id", "sequence"))
        for row in rows:
            row.event_id = sequences[row.event_id]
    return rows


def restore_rows(actor: Actor, model: type[Model], rows: list[Any]) -> int:
    """Adds those that aren't here yet, and counts them."""
    try:
        with writing(actor, Power.ADMINISTER) as journal:
            journal.lock_workspace()
            new = _make_room(actor, model, rows_not_here(model, rows))
            # Rows without an id of their own are kept single by their constraints.
            model._default_manager.bulk_create(
                new, ignore_conflicts=not hasattr(model, "created_at")
            )
            if model is Hypothesis:
                index_in_bulk(journal, new)
            for row in new:
                if isinstance(row, Insight):
                    memory.remember_insight(row)
                elif isinstance(row, Investigation):
                    memory.remember_lesson(row)
            return len(new)
    except IntegrityError as error:
        raise Conflict(
            f"The file's {model._meta.verbose_name_plural} conflict with each other or with this "
            f"workspace ({error}). Import it into a new one."
        ) from None
