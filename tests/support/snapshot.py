from django.apps import apps

from tracker.models import ApiKey, User

_CHANGED_BY_READING = {ApiKey: "last_used_at", User: "last_login"}


def everything_stored():
    """Every row of the product's tables, to show that something wrote nothing."""
    return {
        model.__name__: [
            {**row, _CHANGED_BY_READING.get(model): None}
            for row in model.objects.order_by("pk").values()
        ]
        for model in apps.get_app_config("tracker").get_models(include_auto_created=True)
    }
