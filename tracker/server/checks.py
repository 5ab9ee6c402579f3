from typing import Any

from django.conf import settings
from django.core.checks import CheckMessage, Error

SETTINGS_TAG = "settings"


def check_settings(**kwargs: Any) -> list[CheckMessage]:
    hint = f"Set it in the environment or in {settings.DATA_DIR / '.env'}."
    return [Error(problem, hint=hint, id="tracker.E001") for problem in settings.SETTING_PROBLEMS]
