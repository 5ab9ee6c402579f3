"""What an admin does with a workspace's webhooks."""

import base64
import secrets
from typing import NamedTuple

from django.conf import settings
from django.utils import timezone
from pydantic import BaseModel, Field, field_validator

from tracker.access.actor import Actor
from tracker.access.secrets import seal, unseal
from tracker.actions.access_log import administering, log_access
from tracker.actions.edits import assign, input_values
from tracker.actions.inputs import never_null
from tracker.method import fields, limits
from tracker.method.deliveries import DeliveryStatus
from tracker.method.errors import Conflict, InvalidField
from tracker.method.events import access
from tracker.method.events.base import Change
from tracker.method.webhooks import USUAL_TOPICS, Address, Topics, WebhookKind, host_of
from tracker.models import Delivery, User, Webhook
from tracker.queries.lookup import Id, find
from tracker.queries.webhooks import (
    deliveries_to,
    get_webhook,
    webhooks_of,
    why_not_allowed,
    why_unusable,
)


class NewWebhook(BaseModel):
    url: Address = Field(
        repr=False, description="Never shown again. Its host must be in `WEBHOOK_HOSTS`."
    )
    kind: WebhookKind = WebhookKind.JSON
    events: Topics = Field(USUAL_TOPICS, description="Topics, such as `verdict`, or event types.")
    channel: fields.OptionalChannel = Field(None, description="Only this channel's work.")
    label: fields.OptionalName = None


class WebhookChanges(BaseModel):
    events: Topics | None = None
    channel: fields.OptionalChannel = None
    label: fields.OptionalName = None
    enabled: bool | None = None

    _never_null = field_validator("events", "enabled")(never_null)


class AddedWebhook(NamedTuple):
    webhook: Webhook
    secret: str | None


def _person_behind(actor: Actor) -> User | None:
    return actor.key.owner if actor.key else actor.user


def _check_new(actor: Actor, new: NewWebhook) -> None:
    if reason := why_not_allowed(new.url):
        allowed = ", ".join(settings.WEBHOOK_HOSTS) or "none"
        raise InvalidField("url", f"{reason} The hosts allowed now: {allowed}.")
    others = list(webhooks_of(actor.workspace))
    if len(others) >= limits.WEBHOOKS:
        raise Conflict(f"A workspace has at most {limits.WEBHOOKS} webhooks. Remove one first.")
    for each in others:
        there = unseal(each.sealed_address), each.kind, each.channel, set(each.events)
        if there == (new.url, new.kind, new.channel, set(new.events)):
            raise Conflict("This webhook is already there, so every message would arrive twice.")


def add_webhook(actor: Actor, new: NewWebhook) -> AddedWebhook:
    with administering(actor) as actor:
        _check_new(actor, new)
        secret = None
        if new.kind == WebhookKind.JSON:
            secret = "whsec_" + base64.b64encode(secrets.token_bytes(32)).decode()
        shown = {**input_values(new, NewWebhook, but={"url"}), "host": host_of(new.url)}
        webhook = actor.workspace.webhooks.create(
            **shown,
            sealed_address=seal(new.url),
            sealed_secret=secret and seal(secret),
            owner=_person_behind(actor),
        )
        actor.workspace.has_webhooks = True
        actor.workspace.save(update_fields=["has_webhooks"])
        log_access(actor, access.WebhookCreated(**shown))
        return AddedWebhook(webhook, secret)


def turn_off(actor: Actor, webhook: Webhook, reason: str) -> None:
    """A step of other actions. What was waiting fails, and can be retried once it is on again."""
    webhook.off_reason = reason
    if Webhook.objects.filter(id=webhook.id, off_reason=None).update(off_reason=reason):
        off = Change(old=True, new=False)
        log_access(actor, access.WebhookChanged(host=webhook.host, enabled=off, reason=reason))
    webhook.deliveries.filter(status=DeliveryStatus.WAITING).update(
        status=DeliveryStatus.FAILED, next_attempt_at=None, detail="The webhook was turned off."
    )


def _turn_on(actor: Actor, webhook: Webhook) -> None:
    webhook.off_reason, webhook.owner = None, _person_behind(actor)
    if reason := why_unusable(webhook):
        raise Conflict(reason)
    webhook.save(update_fields=["off_reason", "owner"])
    log_access(actor, access.WebhookChanged(host=webhook.host, enabled=Change(old=False, new=True)))


def update_webhook(actor: Actor, webhook_id: Id, changes: WebhookChanges) -> Webhook:
    with administering(actor) as actor:
        webhook = get_webhook(actor.workspace, webhook_id)
        values = input_values(changes, WebhookChanges, but={"enabled"}, only_set=True)
        if changed := assign(webhook, values):
            webhook.save(update_fields=list(changed))
            log_access(actor, access.WebhookChanged(host=webhook.host, **changed))
        if changes.enabled and not webhook.enabled:
            _turn_on(actor, webhook)
        elif changes.enabled is False and webhook.enabled:
            turn_off(actor, webhook, f"{actor.name} turned it off.")
        return webhook


def remove_webhook(actor: Actor, webhook_id: Id) -> None:
    with administering(actor) as actor:
        webhook = get_webhook(actor.workspace, webhook_id)
        log_access(actor, access.WebhookRemoved(host=webhook.host, label=webhook.label))
        webhook.delete()
        actor.workspace.has_webhooks = actor.workspace.webhooks.exists()
        actor.workspace.save(update_fields=["has_webhooks"])


def _get_enabled(actor: Actor, webhook_id: Id) -> Webhook:
    webhook = get_webhook(actor.workspace, webhook_id)
    if not webhook.enabled:
        raise Conflict(f"This webhook is off. {webhook.off_reason} Turn it on first.")
    return webhook


def send_test(actor: Actor, webhook_id: Id) -> Delivery:
    """While one has yet to be tried, asking again gives that one."""
    with administering(actor) as actor:
        webhook = _get_enabled(actor, webhook_id)
        untried = webhook.deliveries.filter(event=None, status=DeliveryStatus.WAITING, attempts=0)
        return untried.first() or webhook.deliveries.create(
            workspace=actor.workspace, next_attempt_at=timezone.now()
        )


def retry_delivery(actor: Actor, webhook_id: Id, delivery_id: Id) -> Delivery:
    """Under the same id: now, or after a pause that the receiver asked for."""
    with administering(actor) as actor:
        delivery = find(deliveries_to(_get_enabled(actor, webhook_id)), delivery_id, "delivery")
        delivery.status, delivery.next_attempt_at = DeliveryStatus.WAITING.value, timezone.now()
        delivery.save(update_fields=["status", "next_attempt_at"])
        return delivery
