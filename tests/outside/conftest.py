from concurrent.futures import ThreadPoolExecutor

import pytest
from django.db import connections
from django.utils import timezone

from tests.support.receivers import receiving
from tracker.models import Delivery, Webhook
from tracker.sending.webhooks import send_next, webhooks_with_work


@pytest.fixture(autouse=True)
def _loopback_is_allowed(settings):
    settings.WEBHOOK_HOSTS = ["127.0.0.1"]


@pytest.fixture
def receiver():
    with receiving() as receiver:
        yield receiver


def send_due():
    """On another thread, since a browser test may have left an event loop on this one."""
    shared = connections["default"]

    def send():
        connections["default"] = shared
        for webhook_id in webhooks_with_work():
            while send_next(webhook_id):
                pass

    shared.inc_thread_sharing()
    with ThreadPoolExecutor(1) as pool:
        pool.submit(send).result()
    shared.dec_thread_sharing()


def let_time_pass():
    Delivery.objects.exclude(next_attempt_at=None).update(next_attempt_at=timezone.now())
    Webhook.objects.update(busy_until=timezone.now())
