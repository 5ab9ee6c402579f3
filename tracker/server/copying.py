"""Copying every table between two databases at the same migration, of either kind."""

from itertools import islice
from typing import Any

from django.apps import apps
from django.core.management.color import no_style
from django.db import transaction
from django.db.backends.base.base import BaseDatabaseWrapper as Connection

from tracker.models import FilePiece

_BATCH, _PIECES_AT_ONCE = 500, 8


def _models() -> list[Any]:
    return [model for model in apps.get_models(include_auto_created=True) if not model._meta.proxy]


def copy_tables(source: Connection, target: Connection) -> None:
    """Replaces all that `target` holds, or nothing. Foreign keys are checked at the end."""
    with transaction.atomic(target.alias), target.cursor() as cursor:
        for model in _models():
            # Migrating has filled some of Django's own tables, with ids of its own choosing.
            cursor.execute(f"DELETE FROM {target.ops.quote_name(model._meta.db_table)}")
            size = _PIECES_AT_ONCE if model is FilePiece else _BATCH
            rows = model._base_manager.using(source.alias).order_by().iterator(size)
            while batch := list(islice(rows, size)):
                model._base_manager.using(target.alias).bulk_create(batch)
        finish_copy(target)


def finish_copy(target: Connection) -> None:
    """Brings what is kept beside the rows into line with them."""
    with target.cursor() as cursor:
        for statement in (*target.ops.sequence_reset_sql(no_style(), _models()), "ANALYZE"):
            cursor.execute(statement)
