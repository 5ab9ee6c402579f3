"""What Django alone costs: no key, no validation, no rules. Same server, lock and database."""

import random

from django.db import connection, models
from django.http import JsonResponse
from django.urls import include, path
from django.views.decorators.csrf import csrf_exempt

from tracker.models import Hypothesis
from tracker.models.locking import write_transaction
from tracker.queries import shapes

THINGS = 100
STORED = {field.attname for field in Hypothesis._meta.concrete_fields}
COLUMNS = [name for name in shapes.Hypothesis.model_fields if name in STORED]


class Thing(models.Model):  # noqa: DJ008
    notes = models.IntegerField(default=0)

    class Meta:
        app_label = "benchmarks"


class Note(models.Model):  # noqa: DJ008
    thing = models.ForeignKey(Thing, models.CASCADE)
    text = models.TextField()

    class Meta:
        app_label = "benchmarks"


@csrf_exempt
def write(request):
    with write_transaction():
        thing = Thing.objects.select_for_update().get(pk=random.randint(1, THINGS))
        note = Note.objects.create(thing=thing, text=request.body.decode())
        Note.objects.create(thing=thing, text="logged")
        thing.notes += 1
        thing.save()
    return JsonResponse({"id": note.pk}, status=201)


def read(request):
    return JsonResponse({"items": list(Hypothesis.objects.order_by("-pk").values(*COLUMNS)[:50])})


def count_poll(request):
    from django.test import Client
    from django.test.utils import CaptureQueriesContext

    with CaptureQueriesContext(connection) as queries:
        assert Client(headers={**request.headers}).get("/w/large/").status_code == 204
    return JsonResponse({"queries": len(queries)})


urlpatterns = [
    path("api/baseline/count-poll", count_poll),
    path("api/baseline/write", write),
    path("api/baseline/read", read),
    path("", include("config.urls")),
]
