"""What has been learned, and who did what."""

from itertools import groupby
from operator import attrgetter

from django.http import HttpResponse
from django.shortcuts import render
from pydantic import BaseModel

from tracker.method import fields
from tracker.method.names import KIND_TITLES
from tracker.models import InsightType
from tracker.queries import agents, insights, stories
from tracker.queries.heartbeat import HeartbeatScope
from tracker.queries.lookup import page_of
from tracker.web.requests import Request, paging, read_query

OPEN_SHOWN = 10
EVENTS_SHOWN = 30


class InsightQuery(BaseModel):
    channel: fields.OptionalChannel = None
    type: InsightType | None = None


class Named(BaseModel):
    name: fields.Name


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


def agent_list(request: Request) -> HttpResponse:
    page = agents.list_agents(request.actor.workspace, paging(request))
    sections = [
        (kind.value, title, found)
        for kind, title in KIND_TITLES.items()
        if (found := [each for each in page.items if each.kind == kind])
    ]
    return render(request, "agents/list.html", {"page": page, "sections": sections})


def agent_page(request: Request) -> HttpResponse:
    workspace = request.actor.workspace
    agent = agents.get_agent(workspace, read_query(request, Named).name)
    theirs = HeartbeatScope(workspace, agent.name)
    events = stories.news(workspace.event_set.filter(created_by=agent.name))
    context = {
        "agent": agent,
        "portfolio": agents.portfolio(workspace, agent.name, None),
        "open": theirs.open[:OPEN_SHOWN],
        "recent": stories.tell(
            workspace, events.order_by("-created_at", "-sequence")[:EVENTS_SHOWN]
        ),
    }
    return render(request, "agents/detail.html", context)
