"""Sending to webhooks. Each has a thread while it has work, so a dead one holds up no other."""

import json
import logging
import threading
from datetime import timedelta
from http import HTTPStatus
from uuid import UUID

import anyio
import httpx2
from django.core.serializers.json import DjangoJSONEncoder
from django.db import connection
from django.db.models import QuerySet
from django.utils import timezone
from standardwebhooks import Webhook as Signer

from tracker import __version__
from tracker.access.actor import Actor
from tracker.access.secrets import unseal
from tracker.actions.webhooks import turn_off
from tracker.method.deliveries import (
    ANSWER_SECONDS,
    PAUSES,
    Attempt,
    DeliveryStatus,
    read_retry_after,
)
from tracker.method.webhooks import WebhookKind
from tracker.models import Delivery, Webhook
from tracker.models.locking import write_transaction
from tracker.queries.webhooks import why_unusable
from tracker.sending.attempts import LEASE, note_attempt
from tracker.sending.messages import as_json, as_slack
from tracker.server.address import public_address

logger = logging.getLogger(__name__)

# Slack takes one message a second.
SLACK_PAUSE = timedelta(seconds=1)


def _due() -> QuerySet[Delivery]:
    now = timezone.now()
    due = Delivery.objects.filter(next_attempt_at__isnull=False, next_attempt_at__lte=now)
    return due.filter(webhook__busy_until__lte=now)


def _claim(webhook_id: UUID) -> Delivery | None:
    """Its next delivery, unless another worker has the webhook."""
    due = _due().filter(webhook=webhook_id).select_related("webhook__workspace", "workspace")
    with write_transaction():
        webhook = Webhook.objects.filter(id=webhook_id)
        if not webhook.select_for_update(no_key=True, skip_locked=True):
            return None
        if delivery := due.order_by("next_attempt_at", "id").first():
            webhook.update(busy_until=timezone.now() + LEASE)
        return delivery


def _message(webhook: Webhook, delivery: Delivery) -> tuple[str, dict[str, str]]:
    write = as_slack if webhook.kind == WebhookKind.SLACK else as_json
    body = json.dumps(write(delivery, public_address()), cls=DjangoJSONEncoder)
    now, message_id = timezone.now(), str(delivery.id)
    headers = {
        "Content-Type": "application/json",
        "User-Agent": f"hypothesis-tracker/{__version__}",
        "webhook-id": message_id,
        "webhook-timestamp": str(int(now.timestamp())),
    }
    if secret := webhook.sealed_secret and unseal(webhook.sealed_secret):
        headers["webhook-signature"] = Signer(secret).sign(message_id, now, body)
    return body, headers


async def _post(address: str, body: str, headers: dict[str, str]) -> httpx2.Response:
    """The limit is on the whole exchange, and the answer's body is never read."""
    with anyio.fail_after(ANSWER_SECONDS):
        async with (
            httpx2.AsyncClient(timeout=None, trust_env=False, follow_redirects=False) as client,
            client.stream("POST", address, content=body, headers=headers) as response,
        ):
            return response


def _judge(response: httpx2.Response) -> Attempt:
    code = response.status_code
    if response.is_success:
        return Attempt(DeliveryStatus.SENT, f"It answered {code}.", code)
    if code == HTTPStatus.GONE:
        return Attempt(DeliveryStatus.FAILED, "It answered 410: it wants no more.", code)
    pause = read_retry_after(response.headers.get("Retry-After", ""), timezone.now())
    if code == HTTPStatus.TOO_MANY_REQUESTS and pause is None:
        pause = PAUSES[0]
    why = ", a redirect, which is never followed" if response.is_redirect else ""
    return Attempt(DeliveryStatus.WAITING, f"It answered {code}{why}.", code, pause)


def _attempt(webhook: Webhook, delivery: Delivery) -> Attempt:
    body, headers = _message(webhook, delivery)
    address = unseal(webhook.sealed_address) or ""
    # The pool has few connections, and this may wait.
    if not connection.in_atomic_block:
        connection.close()
    try:
        return _judge(anyio.run(_post, address, body, headers))
    except TimeoutError:
        return Attempt(DeliveryStatus.WAITING, f"No answer came within {ANSWER_SECONDS} seconds.")
    except (httpx2.HTTPError, httpx2.InvalidURL) as error:
        is_untrusted = "CERTIFICATE_VERIFY_FAILED" in str(error)
        why = "Its certificate is not trusted." if is_untrusted else "It could not be reached."
        return Attempt(DeliveryStatus.WAITING, why)


def send_next(webhook_id: UUID) -> bool:
    """Whether there was a delivery to try."""
    if not (delivery := _claim(webhook_id)):
        return False
    webhook = delivery.webhook
    assert webhook
    off_reason = webhook.off_reason or why_unusable(webhook)
    attempt = None if off_reason else _attempt(webhook, delivery)
    pause = SLACK_PAUSE if webhook.kind == WebhookKind.SLACK else timedelta(0)
    with write_transaction():
        if attempt:
            pause = max(pause, attempt.retry_after or pause)
        Webhook.objects.filter(id=webhook.id).update(busy_until=timezone.now() + pause)
        if attempt:
            note_attempt([delivery], attempt)
            off_reason = attempt.detail if attempt.status == DeliveryStatus.FAILED else None
        if off_reason:
            turn_off(Actor.of_command(webhook.workspace, "the server"), webhook, off_reason)
    return True


def webhooks_with_work() -> list[UUID]:
    return list(_due().values_list("webhook", flat=True).distinct())


def _send_all(webhook_id: UUID) -> None:
    try:
        while send_next(webhook_id):
            pass
    except Exception:
        logger.exception("Sending to webhook %s failed, and will be tried again.", webhook_id)
    finally:
        connection.close()


def start_due_webhooks() -> None:
    for webhook_id in webhooks_with_work():
        threading.Thread(target=_send_all, args=[webhook_id], daemon=True).start()
