"""Telling a file's format from its content, and running its import, here or in the worker."""

import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory, TemporaryFile
from zipfile import ZIP_DEFLATED, ZipFile

from django.db import DatabaseError
from django_tasks import task

from tracker.access.actor import Actor
from tracker.access.people import actor_of_user
from tracker.actions.imports import runs
from tracker.method.errors import Refusal
from tracker.method.files import PIECE_BYTES
from tracker.models import Import, ImportStatus
from tracker.models.locking import write_transaction
from tracker.transfer import old_server
from tracker.transfer.source import Importable, Options, Progress, Report
from tracker.transfer.spreadsheet import Spreadsheet
from tracker.transfer.workspace_file import WorkspaceFile

# Byte-order marks, the zero halves of UTF-16, and white space.
_BEFORE_TEXT = b"\xef\xbb\xbf\xff\xfe\x00 \t\r\n"
UPLOAD = "upload"


def read_file(path: Path, options: Options) -> Importable:
    with path.open("rb") as file:
        start = file.read(256)
        if start.startswith(old_server.MAGIC):
            return old_server.OldServerFile(path, options)
        if start.lstrip(_BEFORE_TEXT).startswith(b"{"):
            return WorkspaceFile(path)
        return Spreadsheet(file, options)


@contextmanager
def _failing_visibly(run: Import) -> Iterator[None]:
    try:
        yield
    except BaseException as error:
        why = error.message if isinstance(error, Refusal) else runs.CUT_OFF
        # If the database is what failed, the next tidying notes it.
        with suppress(Refusal, DatabaseError):
            runs.update_import(run, status=ImportStatus.FAILED, summary=why)
        raise


def store(source: Importable, actor: Actor, run: Import, watch: Progress = max) -> Report:
    noted_at = 0.0

    def progress(done: int, total: int) -> None:
        nonlocal noted_at
        watch(done, total)
        if time.monotonic() - noted_at > 1:
            runs.update_import(run, done=done, total=total)
            noted_at = time.monotonic()

    with _failing_visibly(run):
        report = source.store(actor, run, progress)
        runs.finish_import(actor, run, report.format, report.summary, report.notes)
    return report


def _unpack(run: Import, folder: Path) -> None:
    with (folder / "packed").open("w+b") as packed:
        for piece in run.pieces.order_by("id").values_list("id", flat=True):
            packed.write(run.pieces.get(id=piece).data)
        ZipFile(packed).extractall(folder)


@task(queue_name="imports")
def import_upload(run_id: str) -> None:
    for run in Import.objects.filter(id=run_id, status=ImportStatus.WAITING):
        runs.update_import(run, status=ImportStatus.RUNNING)
        with suppress(Refusal), _failing_visibly(run), TemporaryDirectory() as folder:
            assert run.user
            actor = actor_of_user(run.user, run.workspace.slug)
            _unpack(run, Path(folder))
            store(read_file(Path(folder) / UPLOAD, Options.model_validate(run.options)), actor, run)


def hand_to_worker(run: Import, folder: Path) -> None:
    """`folder` holds the upload, and perhaps its write-ahead log."""
    with _failing_visibly(run), TemporaryFile() as packed:
        with ZipFile(packed, "w", ZIP_DEFLATED, compresslevel=1) as archive:
            for file in folder.iterdir():
                archive.write(file, file.name)
        packed.seek(0)
        runs.keep_upload(run, iter(lambda: packed.read(4 * PIECE_BYTES), b""))
        with write_transaction():
            runs.update_import(run, status=ImportStatus.WAITING)
            import_upload.enqueue(str(run.id))
