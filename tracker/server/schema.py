"""Which release a database is at."""

import pkgutil
from pathlib import Path

from django.apps import apps
from django.core.management import call_command
from django.db.backends.base.base import BaseDatabaseWrapper as Connection
from django.db.migrations.recorder import MigrationRecorder

from tracker.method.errors import Conflict


def _known_migrations() -> set[tuple[str, str]]:
    # By file name, since importing them all would slow every command's start.
    return {
        (app.label, module.name)
        for app in apps.get_app_configs()
        for module in pkgutil.iter_modules([str(Path(app.path) / "migrations")])
        if not module.name.startswith("_")
    }


def _applied_migrations(database: Connection) -> set[tuple[str, str]]:
    return set(MigrationRecorder(database).applied_migrations())


def is_set_up(database: Connection) -> bool:
    return any(app == "tracker" for app, _ in _applied_migrations(database))


def is_behind(database: Connection) -> bool:
    """Refuses one that is ahead: older code would misread it, or write rows that it can't."""
    known, applied = _known_migrations(), _applied_migrations(database)
    if any(app == "tracker" for app, _ in applied - known):
        raise Conflict(
            "This database was written by a newer release of Hypothesis Tracker. "
            "Install that release, or restore a backup from before the upgrade."
        )
    return bool(known - applied)


def migrate(database: Connection) -> None:
    call_command(
        "migrate", database=database.alias, interactive=False, verbosity=0, skip_checks=True
    )
