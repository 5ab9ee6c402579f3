"""One reader's news, and how much of it there is."""

from typing import Literal

from django.conf import settings
from django.db.models import Max
from django.http import HttpResponse
from django.shortcuts import render
from pydantic import BaseModel

from tracker.queries import notifications, review_queue
from tracker.queries.followers import followed_channels
from tracker.queries.insights import channel_names
from tracker.web.requests import Request, paging, read_query

COUNTED = 99
REQUESTS_SHOWN = 50


class InboxQuery(BaseModel):
    show: Literal["new", "cleared"] = "new"


def inbox_page(request: Request) -> HttpResponse:
    workspace, name = request.actor.workspace, request.actor.name
    is_new = read_query(request, InboxQuery).show == "new"
    items = notifications.delivered_to(workspace, name).filter(read_at__isnull=is_new)
    # Read first, so that "Clear all news" never takes what the page didn't count.
    newest = items.aggregate(newest=Max("event"))["newest"]
    page = notifications.page_of_notifications(
        workspace, items, paging(request), by_time=not is_new
    )
    rows = notifications.by_subject(page.items)
    waiting = review_queue.waiting_unannounced(workspace, name)
    followed = followed_channels(workspace, name)
    context = {
        "can_send_mail": settings.CAN_SEND_MAIL,
        "is_new": is_new,
        "page": page,
        "newest": newest,
        "asked": [row for row in rows if is_new and row[0].is_asked],
        "waiting": waiting[:REQUESTS_SHOWN] if is_new and not page.offset else [],
        "news": [row for row in rows if not (is_new and row[0].is_asked)],
        "channels": [
            (each, each in followed) for each in sorted({*channel_names(workspace), *followed})
        ],
    }
    return render(request, "inbox/page.html", context)


def inbox_count(request: Request) -> HttpResponse:
    workspace, name = request.actor.workspace, request.actor.name
    count = notifications.count_actions(notifications.unread_by(workspace, name), COUNTED + 1)
    count += review_queue.waiting_unannounced(workspace, name)[: COUNTED + 1].count()
    return HttpResponse(f"{COUNTED}+" if count > COUNTED else str(count or ""))
