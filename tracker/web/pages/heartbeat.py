from typing import Literal

from django.http import HttpResponse
from django.shortcuts import render
from pydantic import BaseModel

from tracker.method import fields
from tracker.models import Workspace
from tracker.queries import stories
from tracker.queries.agents import last_heartbeat
from tracker.queries.heartbeat import HeartbeatRow, HeartbeatScope, Step, heartbeat
from tracker.queries.insights import channel_names
from tracker.web.requests import Request, read_query

ROWS, COUNTED = 10, 20
STEP_WORDS = {
    "insights": ("Insights", "Read what this team has learned before you start."),
    "inbox": ("Inbox", "What others did, and what happened next door."),
    "deadlines": ("Deadlines", "What is overdue or due soon, and tests that have gone quiet."),
    "parents": ("Parents", "Claims that are surer than their parts, or whose parts are done."),
    "rivals": ("Rivals", "Losers still open, deadlocks, and odds that don’t add up."),
    "audit": ("Audit", "Signs of only looking for agreement."),
    "lessons": ("Lessons", "Fresh conclusions that have taught nothing yet."),
}


class HeartbeatQuery(BaseModel):
    whose: Literal["mine", "team"] = "mine"
    channel: fields.OptionalChannel = None


def _with_stories(workspace: Workspace, inbox: Step) -> list[tuple[HeartbeatRow, stories.Story]]:
    """Each row with the story of its most urgent event."""
    rows = [item for item in inbox.items if isinstance(item, HeartbeatRow)]
    told = stories.tell(workspace, [row.event for row in rows if row.event])
    return list(zip(rows, told, strict=True))


def heartbeat_page(request: Request) -> HttpResponse:
    actor, workspace = request.actor, request.actor.workspace
    query = read_query(request, HeartbeatQuery)
    # Someone who only reviews has no work of their own to show.
    if "whose" not in request.GET and not HeartbeatScope(workspace, actor.name).hypotheses.exists():
        query.whose = "team"
    author = actor.name if query.whose == "mine" else None
    found = heartbeat(HeartbeatScope(workspace, author, query.channel, ROWS, counted=COUNTED))
    steps = {step.id: step for step in found.steps}
    context = {
        "query": query,
        "heartbeat": found,
        "steps": [(step, *STEP_WORDS[step.id]) for step in found.steps],
        "inbox_rows": _with_stories(workspace, steps["inbox"]),
        "channels": channel_names(workspace),
        "last_finished": last_heartbeat(workspace, actor.name),
    }
    return render(request, "heartbeat/page.html", context)


def heartbeat_count(request: Request) -> HttpResponse:
    """Fetched after the page, so that no page waits for seven steps to be counted."""
    found = heartbeat(
        HeartbeatScope(request.actor.workspace, request.actor.name, limit=0, counted=COUNTED)
    )
    return HttpResponse(f"{found.to_do or ''}{'+' * found.truncated}")
