"""A backup is one SQLite file, whichever database it came from and whichever it goes to."""

import os
import shutil
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from django.conf import settings
from django.db import DatabaseError, connection, connections, transaction
from django.db.backends.base.base import BaseDatabaseWrapper as Connection

from tracker.method.errors import Conflict, Refusal
from tracker.models import User, Workspace
from tracker.models.locking import snapshot, writers_turn
from tracker.server import schema
from tracker.server.copying import copy_tables

_ALIAS = "backup"


@contextmanager
def _opened(file: Path) -> Iterator[Connection]:
    wanted = {"default": {"ENGINE": "django.db.backends.sqlite3", "NAME": file}}
    connections.settings[_ALIAS] = connections.configure_settings(wanted)["default"]
    try:
        yield connections[_ALIAS]
    finally:
        connections[_ALIAS].close()
        del connections[_ALIAS], connections.settings[_ALIAS]


def back_up(file: Path) -> None:
    """Everything as of one moment. The file appears only once it is whole."""
    if file.exists():
        raise Conflict(f"{file} already exists. Choose another name.")
    with TemporaryDirectory(dir=file.parent, prefix=".unfinished-backup-") as scratch:
        draft = Path(scratch) / "backup"
        draft.touch(mode=0o600)
        if connection.vendor == "sqlite":
            connection.cursor().execute("VACUUM INTO %s", [str(draft)])
        else:
            with _opened(draft) as copy:
                schema.migrate(copy)
                with snapshot():
                    copy_tables(connection, copy)
        with draft.open("r+b") as written:
            os.fsync(written.fileno())
        draft.replace(file)


def _check_empty() -> None:
    if Workspace.objects.exists() or User.objects.exists():
        raise Conflict(
            "This database already holds workspaces or accounts, and restore never overwrites. "
            "Point DATA_DIR or DATABASE_URL at an empty one."
        )


def _check_sound(backup: Connection, name: Path) -> None:
    try:
        is_ours = schema.is_set_up(backup)
        [[state], *_] = backup.cursor().execute("PRAGMA quick_check").fetchall()
    except DatabaseError as error:
        raise Refusal(f"{name} is damaged, cut short or not a backup ({error}).") from None
    if not is_ours:
        raise Refusal(f"{name} is not a backup of Hypothesis Tracker. Is it a file to import?")
    if state != "ok":
        raise Refusal(f"{name} is damaged ({state}).")


def _load(backup: Connection, file: Path) -> None:
    if connection.vendor == "sqlite":
        with writers_turn(), closing(sqlite3.connect(file)) as source:
            _check_empty()
            source.backup(connection.connection)
        return
    with transaction.atomic():
        # Nobody may make the first account or workspace between the check and the copy.
        connection.cursor().execute("LOCK tracker_workspace, tracker_user IN EXCLUSIVE MODE")
        _check_empty()
        copy_tables(backup, connection)


def restore(file: Path) -> None:
    """Into an empty database, all or nothing. A backup from an earlier release is upgraded."""
    _check_empty()
    with TemporaryDirectory(dir=settings.DATA_DIR) as scratch:
        # A copy, since upgrading it must leave the backup as it was.
        working = shutil.copyfile(file, Path(scratch) / "backup")
        # A database that was copied by hand may have its latest writes in a second file.
        if (recent := Path(f"{file}-wal")).exists():
            shutil.copyfile(recent, f"{working}-wal")
        with _opened(working) as backup:
            _check_sound(backup, file)
            if schema.is_behind(backup):
                schema.migrate(backup)
            _load(backup, working)
