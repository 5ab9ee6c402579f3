"""Everyone in the workspace, and what each has done."""

from django.http import HttpResponse
from django.shortcuts import render
from pydantic import BaseModel

from tracker.method import fields
from tracker.method.names import KIND_TITLES
from tracker.queries import agents, stories
from tracker.queries.heartbeat import HeartbeatScope
from tracker.web.requests import Request, paging, read_query

OPEN_SHOWN = 10
EVENTS_SHOWN = 30


class Named(BaseModel):
    name: fields.Name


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
