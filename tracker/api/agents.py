"""Authors, their inboxes and their heartbeats."""

from typing import Annotated, Any, Literal
from uuid import UUID

from django.http import HttpResponse
from ninja import Query
from pydantic import BaseModel, Field

from tracker.actions import heartbeat as actions
from tracker.actions import inputs
from tracker.actions.journal import Written
from tracker.api.hypotheses import InChannel
from tracker.api.routing import MARKDOWN, ListOf, MaybeBy, Request, Routes, Warned
from tracker.method import fields, limits
from tracker.method.roles import Power
from tracker.method.times import OptionalMoment, as_instant
from tracker.queries import agents, inbox, shapes
from tracker.queries.heartbeat import HeartbeatScope, agent_heartbeat
from tracker.queries.heartbeat.text import as_markdown
from tracker.queries.insights import list_channels
from tracker.queries.lookup import Paging

routes = Routes("Agents")

Limit = Annotated[int, Field(ge=1, le=limits.PAGE_ROWS)]


class ActivityQuery(BaseModel):
    since: OptionalMoment = None
    limit: Limit = 20


class StatusQuery(InChannel):
    format: Literal["json", "markdown"] | None = None
    limit: Limit = Field(20, description="Rows in each step. `total` counts up to 100, or this.")


class FinishHeartbeat(InChannel, MaybeBy): ...


class InboxQuery(InChannel, Paging):
    agent: fields.Name
    since: OptionalMoment = None
    include_read: bool = False


class AcknowledgeInbox(MaybeBy):
    agent: fields.Name
    event_ids: inputs.Ids


class AcknowledgeFlag(MaybeBy):
    hypothesis_id: UUID
    step: actions.AcknowledgeableStep


class Inbox(ListOf[shapes.InboxItem]):
    channel_goals: dict[str, str]


class Acknowledged(Warned):
    acknowledged: int


class WrittenEvent(Warned, shapes.Event): ...


def as_acknowledged(written: Written[int]) -> Written[dict[str, int]]:
    return Written({"acknowledged": written.value}, written.warnings)


@routes.get("/agents", ListOf[shapes.Agent])
def list_agents(request: Request, query: Query[Paging]) -> Any:
    """Everyone who has written to the record, most recently active first."""
    return agents.list_agents(request.auth.workspace, query)


@routes.get("/agents/{path:name}/activity", shapes.Activity)
def get_activity(request: Request, name: fields.Name, query: Query[ActivityQuery]) -> Any:
    workspace = request.auth.workspace
    since = as_instant(query.since, workspace.zone) if query.since else None
    return agents.activity_of(workspace, name, since, query.limit)


@routes.get("/agents/{path:name}/status", shapes.Heartbeat, openapi=MARKDOWN)
def get_heartbeat(request: Request, name: fields.Name, query: Query[StatusQuery]) -> Any:
    """The seven steps, then `asked`. Markdown with `format=markdown` or that Accept header."""
    found = agent_heartbeat(
        HeartbeatScope(request.auth.workspace, name, query.channel, query.limit)
    )
    preferred = request.get_preferred_type(["application/json", "text/markdown"])
    if query.format == "markdown" or (query.format is None and preferred == "text/markdown"):
        return HttpResponse(as_markdown(found), "text/markdown; charset=utf-8")
    return found


@routes.post("/agents/{path:name}/heartbeat", WrittenEvent, needs=Power.COMMENT)
def finish_heartbeat(
    request: Request, name: fields.Name, body: FinishHeartbeat = FinishHeartbeat()
) -> Any:
    """Records that this author went through the heartbeat."""
    return actions.finish_heartbeat(request.auth.named(name), body.channel)


@routes.post("/heartbeat/ack", Acknowledged, status=200)
def acknowledge_flag(request: Request, body: AcknowledgeFlag) -> Any:
    """Lets a heartbeat row stand. It comes back when the hypotheses behind it change."""
    actor = request.auth.named(body.created_by)
    return as_acknowledged(actions.acknowledge_flag(actor, body.hypothesis_id, body.step))


@routes.get("/inbox", Inbox)
def get_inbox(request: Request, query: Query[InboxQuery]) -> Any:
    """What others did to an author's hypotheses, and every signal on them, most urgent first."""
    workspace = request.auth.workspace
    items = inbox.inbox_items(
        workspace,
        query.agent,
        channel=query.channel,
        since=as_instant(query.since, workspace.zone) if query.since else None,
        include_read=query.include_read,
    )
    goals = list_channels(workspace, query.channel).values_list("name", "goal")
    return {**vars(inbox.inbox_page(workspace, items, query)), "channel_goals": dict(goals)}


@routes.post("/inbox/ack", Acknowledged, status=200, needs=Power.COMMENT)
def acknowledge_inbox(request: Request, body: AcknowledgeInbox) -> Any:
    """Answers with how many were cleared. Ids that aren't unread in this inbox are passed over."""
    return as_acknowledged(
        actions.acknowledge_inbox(request.auth.named(body.agent), body.event_ids)
    )
