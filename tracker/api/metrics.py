"""/metrics, for Prometheus. It holds no workspace's name or text."""

from collections.abc import Iterator
from typing import Any

from django.conf import settings
from django.db.models import Count
from django.http import HttpRequest, HttpResponse
from django.utils.crypto import constant_time_compare
from django.views.decorators.http import require_safe
from django_tasks_db.models import DBTaskResult

from tracker.access.keys import presented_key
from tracker.method.deliveries import DeliveryStatus
from tracker.method.errors import NotFound, Unauthenticated
from tracker.metrics import open_folder
from tracker.models import Delivery


def _gauges() -> Iterator[Any]:
    from prometheus_client.core import GaugeMetricFamily as Gauge

    waiting = dict(
        DBTaskResult.objects.ready().order_by().values_list("queue_name").annotate(Count("id"))
    )
    depth = Gauge("tracker_queue_depth", "Tasks that wait for a worker.", labels=["queue"])
    for queue in settings.WORKER_THREADS:
        depth.add_metric([queue], waiting.get(queue, 0))
    yield depth
    for status in (DeliveryStatus.WAITING, DeliveryStatus.FAILED):
        gauge = Gauge(f"tracker_deliveries_{status}", "Among those of 30 days.", labels=["kind"])
        counts = Delivery.objects.filter(status=status).aggregate(
            mail=Count("mail_kind"), webhook=Count("webhook")
        )
        for kind, count in counts.items():
            gauge.add_metric([kind], count)
        yield gauge


class _Gauges:
    collect = staticmethod(_gauges)


@require_safe
def metrics(request: HttpRequest) -> HttpResponse:
    if not settings.METRICS_TOKEN:
        raise NotFound("Metrics are off until whoever runs this server sets METRICS_TOKEN.")
    if not constant_time_compare(presented_key(request.headers) or "", settings.METRICS_TOKEN):
        raise Unauthenticated("Send METRICS_TOKEN as a bearer token.")
    folder = open_folder()
    from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4, CollectorRegistry, generate_latest
    from prometheus_client.multiprocess import MultiProcessCollector

    registry = CollectorRegistry()
    MultiProcessCollector(registry, folder)
    registry.register(_Gauges())
    return HttpResponse(generate_latest(registry), CONTENT_TYPE_PLAIN_0_0_4)
