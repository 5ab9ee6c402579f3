"""Bringing an empty or older data folder up to date, safely when two commands start at once."""

import hashlib
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from django.conf import settings
from django.core.management import call_command
from django.db import connection
from django.utils import timezone
from filelock import FileLock

from tracker import __version__
from tracker.server import schema
from tracker.server.backups import back_up

_MIGRATION_LOCK = 0x48595054


def _setup_lock() -> FileLock:
    return FileLock(settings.DATA_DIR / "setup.lock")


@contextmanager
def _lock_across_machines() -> Iterator[None]:
    if connection.vendor != "postgresql":
        yield
        return
    with connection.cursor() as cursor:
        # A migration takes as long as it takes; the usual limit on waiting is for requests.
        cursor.execute("SET lock_timeout = 0")
        cursor.execute("SELECT pg_advisory_lock(%s)", [_MIGRATION_LOCK])
        try:
            yield
        finally:
            cursor.execute("SELECT pg_advisory_unlock(%s)", [_MIGRATION_LOCK])
            cursor.execute(f"SET lock_timeout = {int(settings.LOCK_WAIT_SECONDS * 1000)}")


def _back_up_before_upgrade() -> None:
    folder = settings.DATA_DIR / "backups"
    folder.mkdir(exist_ok=True)
    file = folder / f"before-{__version__}-{timezone.now():%Y%m%d-%H%M%S}.sqlite3"
    back_up(file)
    print(f"Upgrading the database. A copy from before is in {file}", file=sys.stderr)


def prepare_database() -> None:
    with _setup_lock():
        if not schema.is_behind(connection):
            return
        if connection.vendor == "sqlite" and schema.is_set_up(connection):
            _back_up_before_upgrade()
        elif connection.vendor == "sqlite":
            # The data folder may be one that others can look into.
            for suffix in ("", "-wal", "-shm"):
                with suppress(FileNotFoundError):
                    Path(f"{connection.settings_dict['NAME']}{suffix}").chmod(0o600)
        with _lock_across_machines():
            schema.migrate(connection)


def prepare_static_files() -> None:
    """Hash and compress the static files, unless the last run left the same ones."""
    from django.contrib.staticfiles.finders import get_finders

    digest = hashlib.sha256()
    for finder in get_finders():
        for name, storage in sorted(finder.list([]), key=lambda found: found[0]):
            digest.update(name.encode() + Path(storage.path(name)).read_bytes())
    stamp = settings.STATIC_ROOT / "collected"
    with _setup_lock():
        if not (stamp.exists() and stamp.read_text() == digest.hexdigest()):
            call_command("collectstatic", interactive=False, clear=stamp.exists(), verbosity=0)
            stamp.write_text(digest.hexdigest())
