"""Rewriting stored rows with a marker in a text's place. Nothing else may change an event."""

import logging
from collections import defaultdict
from typing import Any

from django.contrib.admin.models import LogEntry
from django.db import DatabaseError, connection
from django.db.models import QuerySet
from django_tasks_db.models import DBTaskResult

from tracker.method.entries import INDEXED
from tracker.method.erasing import Eraser
from tracker.method.errors import Conflict, Unavailable
from tracker.method.names import match_key
from tracker.method.summary import search_text_of
from tracker.models import Hypothesis, Participant, Run, RunStatus, SearchEntry, Workspace
from tracker.models.locking import writers_turn
from tracker.queries.occurrences import Hit, hit_in, hits_among, subject_id_of, tables_of

logger = logging.getLogger(__name__)
_AT_ONCE = 500


def find_hits(workspace: Workspace, eraser: Eraser) -> list[Hit]:
    return [hit for rows in tables_of(workspace) for hit in hits_among(eraser, rows)]


def _locked(rows: QuerySet[Any], ids: set[Any]) -> list[Any]:
    ordered = sorted(ids)
    return [
        row
        for start in range(0, len(ordered), _AT_ONCE)
        for row in rows.select_for_update(no_key=True)
        .filter(pk__in=ordered[start : start + _AT_ONCE])
        .order_by("pk")
    ]


def _lock_subjects(workspace: Workspace, hits: list[Hit]) -> None:
    """In the order that every action takes them."""
    ids = {subject_id_of(hit.row) for hit in hits} - {None}
    going = Run.objects.filter(
        workspace=workspace, status__in=(RunStatus.QUEUED, RunStatus.RUNNING)
    )
    if ids & set(going.values_list("investigation", flat=True)):
        raise Conflict(
            "A run is at work on an investigation that holds it, and could write it back. "
            "Stop the run or let it end, then try again."
        )
    _locked(workspace.investigation_set.all(), ids)
    _locked(workspace.hypothesis_set.all(), ids)


def _save(hit: Hit) -> None:
    row, values = hit.row, dict(hit.erased)
    vars(row).update(values)
    if isinstance(row, Hypothesis):
        values["search_text"] = search_text_of(row)
    if isinstance(row, Participant):
        values["match_key"] = match_key(row.name)
    type(row)._default_manager.filter(pk=row.pk).update(**values)
    if indexed := INDEXED.get(type(row).__name__):
        SearchEntry.objects.filter(about=row.id).delete()
        SearchEntry.objects.bulk_create(SearchEntry(**each) for each in indexed.entries_of(row))


def rewrite(workspace: Workspace, eraser: Eraser, hits: list[Hit]) -> None:
    """A step, under the workspace's lock. Each row is read again, as it was found without one."""
    _lock_subjects(workspace, hits)
    ids = defaultdict(set)
    for hit in hits:
        ids[type(hit.row)].add(hit.row.pk)
    for model, wanted in ids.items():
        for row in _locked(model._default_manager.all(), wanted):
            if fresh := hit_in(eraser, row):
                _save(fresh)


def rewrite_all(eraser: Eraser, rows: QuerySet[Any]) -> None:
    for hit in list(hits_among(eraser, rows)):
        _save(hit)


def rewrite_server_notes(eraser: Eraser) -> None:
    """The server admin's history and failed tasks quote the record, and name no workspace."""
    for entry in LogEntry.objects.exclude(content_type__model="user"):
        if (erased := eraser.erase(entry.object_repr)) != entry.object_repr:
            LogEntry.objects.filter(pk=entry.pk).update(object_repr=erased[:200])
    for task in DBTaskResult.objects.exclude(traceback=""):
        DBTaskResult.objects.filter(pk=task.pk).update(traceback=eraser.erase(task.traceback))


def scrub_files() -> bool:
    """SQLite keeps old bytes in its index, its free pages and its log. False if that failed."""
    if connection.vendor != "sqlite":
        return True
    try:
        with writers_turn(), connection.cursor() as cursor:
            cursor.execute(
                "INSERT INTO tracker_search_index (tracker_search_index) VALUES ('optimize')"
            )
            # Some builds keep samples of indexed values.
            cursor.execute("PRAGMA analysis_limit = 1000")
            cursor.execute("ANALYZE")
            cursor.execute("VACUUM")
            cursor.execute("PRAGMA wal_checkpoint(TRUNCATE)")
            return not cursor.fetchone()[0]
    except (DatabaseError, Unavailable):
        logger.exception("The database's files could not be rewritten after a redaction.")
        return False
