"""Deleting what has expired. None of it is part of the record."""

from datetime import datetime, timedelta
from typing import Any

from django.contrib.sessions.models import Session
from django.db import connection
from django.db.models import QuerySet
from django.utils import timezone
from django_tasks_db.models import DBTaskResult

from tracker.actions.imports.runs import fail_silent_imports
from tracker.actions.imports.staging import discard
from tracker.method.events.access import SignInFailed
from tracker.models import AccessEvent, Delivery, Invitation, StoredAnswer, Workspace
from tracker.models.locking import write_transaction

# Twice the day that is promised.
ANSWERS_KEPT = timedelta(hours=48)
DELIVERIES_KEPT = timedelta(days=30)
# Failed sign-ins that concern no workspace. Anyone can add to them.
STRANGERS_KEPT = timedelta(days=90)
# Longer than any import takes.
LEFTOVERS_KEPT = timedelta(hours=12)
_BATCH = 500


def _delete_in_turns(rows: QuerySet[Any]) -> None:
    """In short transactions, so that no request waits long behind it."""
    while ids := list(rows.values_list("pk", flat=True)[:_BATCH]):
        with write_transaction():
            rows.filter(pk__in=ids).delete()


def _refresh_statistics() -> None:
    """SQLite picks its indexes by these. Sampling keeps it to milliseconds at any size."""
    with write_transaction(), connection.cursor() as cursor:
        cursor.execute("PRAGMA analysis_limit = 1000")
        cursor.execute("ANALYZE")


def _discard_leftovers(now: datetime) -> None:
    """Of an import or a deletion that was cut off."""
    for workspace in Workspace.with_hidden.filter(
        is_hidden=True, created_at__lt=now - LEFTOVERS_KEPT
    ):
        discard(workspace)
    fail_silent_imports()


def sweep() -> None:
    now = timezone.now()
    _delete_in_turns(StoredAnswer.objects.filter(created_at__lt=now - ANSWERS_KEPT))
    _delete_in_turns(Session.objects.filter(expire_date__lt=now))
    _delete_in_turns(Invitation.objects.filter(expires_at__lt=now))
    _delete_in_turns(Delivery.objects.filter(created_at__lt=now - DELIVERIES_KEPT))
    strangers = AccessEvent.objects.filter(workspace=None, event_type=SignInFailed.event_type)
    _delete_in_turns(strangers.filter(created_at__lt=now - STRANGERS_KEPT))
    _delete_in_turns(DBTaskResult.objects.filter(started_at__lt=now - ANSWERS_KEPT))
    _discard_leftovers(now)
    with write_transaction(), connection.cursor() as cursor:
        stored_now = connection.ops.adapt_datetimefield_value(now)
        cursor.execute("DELETE FROM tracker_cache WHERE expires < %s", [stored_now])
    if connection.vendor == "sqlite":
        _refresh_statistics()
