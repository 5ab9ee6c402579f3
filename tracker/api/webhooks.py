"""Webhooks, for a key that an admin owns."""

from datetime import datetime
from typing import Any
from uuid import UUID

from ninja import Query
from pydantic import Field

from tracker.actions import webhooks as actions
from tracker.api.routing import ListOf, MaybeBy, Request, Routes, Warned
from tracker.method.deliveries import DeliveryStatus
from tracker.method.roles import Power
from tracker.method.webhooks import WebhookKind
from tracker.queries.lookup import Paging, page_of
from tracker.queries.shapes import Shape, source
from tracker.queries.webhooks import deliveries_to, get_webhook, webhooks_of

routes = Routes("Alerts and webhooks")
ADMIN = Power.ADMINISTER


class Webhook(Shape):
    id: UUID
    kind: WebhookKind
    label: str | None
    host: str = Field(description="All that is shown of its address.")
    events: list[str]
    channel: str | None
    owner: str | None = source("owner_name")
    enabled: bool
    off_reason: str | None
    created_at: datetime


class WrittenWebhook(Warned, Webhook): ...


class AddedWebhook(WrittenWebhook):
    secret: str | None = Field(None, description="Signs `json` messages. Shown only this once.")


class Delivery(Shape):
    id: UUID = Field(description="The `webhook-id` of every attempt.")
    event_type: str
    status: DeliveryStatus
    attempts: int
    http_status: int | None
    detail: str | None
    created_at: datetime
    last_attempt_at: datetime | None
    next_attempt_at: datetime | None


class WrittenDelivery(Warned, Delivery): ...


class AddWebhook(actions.NewWebhook, MaybeBy): ...


class ChangeWebhook(actions.WebhookChanges, MaybeBy): ...


# Not replayed, since a stored answer would hold the secret.
@routes.post("/webhooks", AddedWebhook, needs=ADMIN, replays=False)
def add_webhook(request: Request, body: AddWebhook) -> Any:
    """A Slack message, or JSON that is signed by the Standard Webhooks convention."""
    webhook, secret = actions.add_webhook(request.auth, body)
    return {**dict(Webhook.of(webhook)), "owner_name": webhook.owner_name, "secret": secret}


@routes.get("/webhooks", ListOf[Webhook], needs=ADMIN)
def list_webhooks(request: Request, query: Query[Paging]) -> Any:
    return page_of(webhooks_of(request.auth.workspace), query)


@routes.get("/webhooks/{id}", Webhook, needs=ADMIN)
def read_webhook(request: Request, id: str) -> Any:
    return get_webhook(request.auth.workspace, id)


@routes.patch("/webhooks/{id}", WrittenWebhook, needs=ADMIN)
def update_webhook(request: Request, id: str, body: ChangeWebhook) -> Any:
    """Whoever turns it on becomes its owner. Another address takes another webhook."""
    return actions.update_webhook(request.auth, id, body)


@routes.delete("/webhooks/{id}", needs=ADMIN)
def remove_webhook(request: Request, id: str, query: Query[MaybeBy]) -> None:
    """With its log, and whatever was waiting."""
    actions.remove_webhook(request.auth, id)


@routes.post("/webhooks/{id}/test", WrittenDelivery, status=202, needs=ADMIN)
def send_test(request: Request, id: str, body: MaybeBy = MaybeBy()) -> Any:
    return actions.send_test(request.auth, id)


@routes.get("/webhooks/{id}/deliveries", ListOf[Delivery], needs=ADMIN)
def list_deliveries(request: Request, id: str, query: Query[Paging]) -> Any:
    """Of the last 30 days, newest first."""
    return page_of(deliveries_to(get_webhook(request.auth.workspace, id)), query)


@routes.post(
    "/webhooks/{id}/deliveries/{delivery_id}/retry", WrittenDelivery, status=202, needs=ADMIN
)
def retry_delivery(request: Request, id: str, delivery_id: str, body: MaybeBy = MaybeBy()) -> Any:
    """Sends it again now, under the same id."""
    return actions.retry_delivery(request.auth, id, delivery_id)
