"""What has been learned, by channel."""

from itertools import groupby
from operator import attrgetter

from django.http import HttpResponse
from django.shortcuts import render
from pydantic import BaseModel

from tracker.method import fields
from tracker.models import InsightType
from tracker.queries import insights
from tracker.queries.lookup import page_of
from tracker.web.requests import Request, paging, read_query


class InsightQuery(BaseModel):
    channel: fields.OptionalChannel = None
    type: InsightType | None = None


def insights_page(request: Request) -> HttpResponse:
    workspace = request.actor.workspace
    query = read_query(request, InsightQuery)
    found = insights.list_insights(workspace, channel=query.channel, insight_type=query.type)
    page = page_of(found.order_by("channel", "-updated_at", "-id"), paging(request))
    notes = {name: list(group) for name, group in groupby(page.items, attrgetter("channel"))}
    goals = {goal.name: goal for goal in insights.list_channels(workspace, query.channel)}
    # A goal with no insights yet is shown once, on the first page.
    names = {*notes, *(goals if page.number == 1 and not query.type else ())}
    context = {
        "query": query,
        "page": page,
        "sections": [(name, goals.get(name), notes.get(name, [])) for name in sorted(names)],
        "channels": insights.channel_names(workspace),
        "types": [kind.value for kind in InsightType],
    }
    return render(request, "insights/list.html", context)
