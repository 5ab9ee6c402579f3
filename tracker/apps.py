from django.apps import AppConfig
from django.core import checks

from tracker.server.checks import SETTINGS_TAG, check_settings


class TrackerConfig(AppConfig):
    name = "tracker"
    verbose_name = "Hypothesis Tracker"

    def ready(self) -> None:
        checks.register(check_settings, SETTINGS_TAG)
