"""Bringing an empty or older data folder up to date, safely when two commands start at once."""

import hashlib
import pkgutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from django.apps import apps
from django.conf import settings
from django.core.management import call_command
from django.db import connection
from filelock import FileLock

from tracker.method.errors import Conflict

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
            cursor.execute("RESET lock_timeout")


def _known_migrations() -> set[tuple[str, str]]:
    # By file name, since importing them all would slow every command's start.
    return {
        (app.label, module.name)
        for app in apps.get_app_configs()
        for module in pkgutil.iter_modules([str(Path(app.path) / "migrations")])
    }


def _applied_migrations() -> set[tuple[str, str]]:
    with connection.cursor() as cursor:
        if "django_migrations" not in connection.introspection.table_names(cursor):
            return set()
        cursor.execute("SELECT app, name FROM django_migrations")
        return set(cursor.fetchall())


def prepare_database() -> None:
    with _setup_lock():
        known, applied = _known_migrations(), _applied_migrations()
        if any(app == "tracker" for app, _ in applied - known):
            raise Conflict(
                "This database was written by a newer release of Hypothesis Tracker. "
                "Install that release, or restore a backup from before the upgrade."
            )
        if known - applied:
            with _lock_across_machines():
                call_command("migrate", interactive=False, verbosity=0, skip_checks=True)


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
