"""A workspace's webhooks, and what was sent to each."""

from datetime import timedelta

from django.conf import settings
from django.http import HttpResponse
from django.shortcuts import render
from django.utils import timezone
from django.utils.cache import add_never_cache_headers

from tracker.queries import stories, webhooks
from tracker.queries.lookup import Id, page_of
from tracker.server.address import public_address
from tracker.web.requests import Request, paging

# A delivery that has been due for this long shows that nothing is sending.
_OVERDUE = timedelta(minutes=1)


def webhook_list(request: Request, secret: str | None = None) -> HttpResponse:
    context = {
        "webhooks": webhooks.with_delivery_counts(webhooks.webhooks_of(request.actor.workspace)),
        "secret": secret,
        "hosts": settings.WEBHOOK_HOSTS,
        "can_send_mail": settings.CAN_SEND_MAIL,
        "guessed_address": not settings.PUBLIC_URL and public_address(),
    }
    response = render(request, "settings/webhooks.html", context)
    add_never_cache_headers(response)
    return response


def webhook_page(request: Request, id: Id) -> HttpResponse:
    workspace, now = request.actor.workspace, timezone.now()
    webhook = webhooks.get_webhook(workspace, id)
    page = page_of(webhooks.deliveries_to(webhook), paging(request))
    told = stories.tell(workspace, [each.event for each in page.items if each.event])
    by_event = {story.event: story for story in told}
    due_at = [each.next_attempt_at for each in page.items if each.next_attempt_at]
    context = {
        "webhook": webhook,
        "page": page,
        "rows": [(each, by_event.get(each.event) if each.event else None) for each in page.items],
        "is_paused": webhook.busy_until > now + _OVERDUE,
        "is_stalled": due_at and max(min(due_at), webhook.busy_until) < now - _OVERDUE,
    }
    return render(request, "settings/webhook.html", context)
