"""Writing down how an attempt ended."""

import logging
from datetime import timedelta

from django.utils import timezone

from tracker.method.deliveries import Attempt, DeliveryStatus, pause_after
from tracker.models import Delivery

logger = logging.getLogger(__name__)

# How long a worker keeps what it is sending. If it dies, another takes over after that.
LEASE = timedelta(seconds=30)


def note_attempt(deliveries: list[Delivery], attempt: Attempt) -> None:
    """For deliveries that went as one message, inside a write."""
    first, now = deliveries[0], timezone.now()
    attempts, status = first.attempts + 1, attempt.status
    pause = pause_after(attempts, attempt.retry_after) if status == DeliveryStatus.WAITING else None
    if status == DeliveryStatus.WAITING and not pause:
        status = DeliveryStatus.FAILED
    if status in (DeliveryStatus.WAITING, DeliveryStatus.FAILED):
        to = first.webhook.host if first.webhook else "the mail server"
        logger.warning("Attempt %d of %s to %s: %s", attempts, first, to, attempt.detail)
    rows = Delivery.objects.filter(id__in=[each.id for each in deliveries])
    # Its webhook may have been turned off meanwhile.
    (rows.filter(status=status) if status == DeliveryStatus.WAITING else rows).update(
        status=status.value,
        attempts=attempts,
        last_attempt_at=now,
        next_attempt_at=now + pause if pause else None,
        http_status=attempt.http_status,
        detail=attempt.detail,
    )
