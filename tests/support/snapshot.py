from django.apps import apps

from tracker.models import AccessEvent, ApiKey, User

_CHANGED_BY_READING = {ApiKey: "last_used_at", User: "last_login"}
_LOGGED_ON_READING = ("signed_in", "exported", "import_started", "import_finished")


def _rows(model):
    rows = model.objects.order_by("pk")
    return rows.exclude(event_type__in=_LOGGED_ON_READING) if model is AccessEvent else rows


def everything_stored():
    """Every row of the product's tables, to show that something wrote nothing."""
    return {
        model.__name__: [
            {**row, _CHANGED_BY_READING.get(model): None} for row in _rows(model).values()
        ]
        for model in apps.get_app_config("tracker").get_models(include_auto_created=True)
    }
