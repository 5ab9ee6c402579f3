from sqlite3 import sqlite_version_info
from typing import Any

from django.conf import settings
from django.core.checks import CheckMessage, Error

SETTINGS_TAG = "settings"


def check_settings(**kwargs: Any) -> list[CheckMessage]:
    hint = f"Set it in the environment or in {settings.DATA_DIR / '.env'}."
    problems = list(settings.SETTING_PROBLEMS)
    if "sqlite" in settings.DATABASES["default"]["ENGINE"] and sqlite_version_info < (3, 35):
        problems.append("This Python's SQLite is older than 3.35, so DATABASE_URL must be set.")
    return [Error(problem, hint=hint, id="tracker.E001") for problem in problems]
