"""The row that stands for an import: its start, its progress and its end."""

from collections.abc import Iterable
from datetime import timedelta
from typing import Any

from django.utils import timezone

from tracker.access.actor import Actor
from tracker.actions.access_log import administering, log_access
from tracker.method import limits
from tracker.method.events.access import ImportFinished, ImportStarted
from tracker.method.files import plain_name
from tracker.models import Import, ImportStatus, UploadPiece
from tracker.models.locking import write_transaction

SILENT_FOR = timedelta(minutes=15)
CUT_OFF = "It was cut off. Import the file again to finish it."
_NOTES_KEPT = 50


def open_import(actor: Actor, file_name: str, options: dict[str, Any]) -> Import:
    with administering(actor) as actor:
        now = timezone.now()
        run = Import.objects.create(
            workspace=actor.workspace,
            created_by=actor.name,
            created_at=now,
            updated_at=now,
            user=actor.user,
            file_name=plain_name(file_name)[: limits.NAME_CHARS],
            options=options,
            status=ImportStatus.RUNNING,
        )
        log_access(actor, ImportStarted(file=run.file_name))
        return run


def keep_upload(run: Import, pieces: Iterable[bytes]) -> None:
    for data in pieces:
        with write_transaction():
            UploadPiece.objects.create(run=run, data=data)


def update_import(run: Import, **values: Any) -> None:
    with write_transaction():
        Import.objects.filter(id=run.id).update(**values, updated_at=timezone.now())
        if values.get("status") in (ImportStatus.DONE, ImportStatus.FAILED):
            run.pieces.all().delete()
    vars(run).update(values)


def finish_import(actor: Actor, run: Import, kind: str, added: str, notes: list[str]) -> None:
    with write_transaction():
        update_import(
            run, status=ImportStatus.DONE, summary=f"Added {added}", notes=notes[:_NOTES_KEPT]
        )
        log_access(actor, ImportFinished(file=run.file_name, format=kind, added=added))


def fail_silent_imports() -> None:
    silent = Import.objects.filter(
        status=ImportStatus.RUNNING, updated_at__lt=timezone.now() - SILENT_FOR
    )
    for run in silent:
        update_import(run, status=ImportStatus.FAILED, summary=CUT_OFF)
