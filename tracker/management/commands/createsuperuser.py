from typing import Any

from django.contrib.auth.management.commands import createsuperuser

from tracker.server.checks import SETTINGS_TAG
from tracker.server.first_run import prepare_database


class Command(createsuperuser.Command):
    """Django's own, made to work as the first command on an empty data folder."""

    def execute(self, *args: Any, **options: Any) -> str | None:
        self.check(tags=[SETTINGS_TAG])
        prepare_database()
        return super().execute(*args, **options)
