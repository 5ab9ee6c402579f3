"""A workspace's webhooks, and the log of what was sent to each."""

from django.conf import settings
from django.db.models import Count, Max, Q, QuerySet

from tracker.access.people import role_in
from tracker.access.secrets import unseal
from tracker.method.deliveries import DeliveryStatus
from tracker.method.webhooks import is_allowed
from tracker.models import Delivery, Webhook, Workspace
from tracker.queries.lookup import Id, find


def webhooks_of(workspace: Workspace) -> QuerySet[Webhook]:
    return workspace.webhooks.select_related("owner").order_by("created_at", "id")


def with_delivery_counts(webhooks: QuerySet[Webhook]) -> QuerySet[Webhook]:
    sent, waiting, failed = (
        Q(deliveries__status=each)
        for each in (DeliveryStatus.SENT, DeliveryStatus.WAITING, DeliveryStatus.FAILED)
    )
    return webhooks.annotate(
        last_sent_at=Max("deliveries__last_attempt_at", filter=sent),
        waiting=Count("deliveries", filter=waiting),
        failed=Count("deliveries", filter=failed),
        retrying=Count("deliveries", filter=waiting & Q(deliveries__attempts__gt=0)),
    )


def get_webhook(workspace: Workspace, webhook_id: Id) -> Webhook:
    return find(webhooks_of(workspace), webhook_id, "webhook")


def deliveries_to(webhook: Webhook) -> QuerySet[Delivery]:
    return webhook.deliveries.select_related("event").order_by("-created_at", "-id")


def why_not_allowed(address: str) -> str | None:
    if is_allowed(address, settings.WEBHOOK_HOSTS):
        return None
    return "Its host is not in WEBHOOK_HOSTS, which whoever runs this server sets."


def why_unusable(webhook: Webhook) -> str | None:
    """What may have changed since it was added."""
    owner = webhook.owner
    if owner and not (owner.is_active and role_in(webhook.workspace, owner)):
        return f"{owner.username}, who set it up, no longer has access."
    if not (address := unseal(webhook.sealed_address)):
        return "The server’s SECRET_KEY has changed, so its address can’t be read. Add it again."
    return why_not_allowed(address)
