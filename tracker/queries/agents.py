"""Who has written to the record. An author is a name, whether a person's or an agent's."""

from collections import defaultdict
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

from django.db.models import Avg, Count, F, Max, Min, Q, QuerySet

from tracker.method.errors import NotFound
from tracker.method.events.notes import HeartbeatFinished
from tracker.method.lifecycle import OPEN, Status
from tracker.method.names import ParticipantKind
from tracker.models import Event, Evidence, Hypothesis, Workspace
from tracker.queries.lookup import Page, Paging, page_of
from tracker.queries.participants import kinds_of


@dataclass
class Agent:
    name: str
    total_events: int
    first_seen: datetime
    last_active: datetime
    last_heartbeat: datetime | None
    kind: str
    total_hypotheses: int = 0
    total_evidence: int = 0
    channels: list[str] = field(default_factory=list)


def list_agents(workspace: Workspace, paging: Paging, name: str | None = None) -> Page[Agent]:
    events = workspace.event_set.filter(created_by=name) if name else workspace.event_set.all()
    authors = events.values_list("created_by").annotate(
        total=Count("*"),
        first=Min("created_at"),
        last=Max("created_at"),
        heartbeat=Max("created_at", filter=Q(event_type=HeartbeatFinished.event_type)),
    )
    page = page_of(authors.order_by("-last", "created_by"), paging)
    kinds = kinds_of(workspace, [author for author, *_ in page.items])
    agents = {
        author: Agent(
            author, total, first, last, heartbeat, kinds.get(author, ParticipantKind.AGENT)
        )
        for author, total, first, last, heartbeat in page.items
    }
    channels = defaultdict(set)
    hypotheses = workspace.hypothesis_set.filter(created_by__in=list(agents))
    for author, channel, count in hypotheses.values_list("created_by", "channel").annotate(
        count=Count("*")
    ):
        agents[author].total_hypotheses += count
        channels[author].add(channel)
    evidence = workspace.evidence_set.filter(created_by__in=list(agents))
    for author, channel, count in evidence.values_list(
        "created_by", "hypothesis__channel"
    ).annotate(count=Count("*")):
        agents[author].total_evidence += count
        channels[author].add(channel)
    for author, agent in agents.items():
        agent.channels = sorted(filter(None, channels[author]))
    return Page(list(agents.values()), page.total, page.offset, page.limit)


def get_agent(workspace: Workspace, name: str) -> Agent:
    for agent in list_agents(workspace, Paging(limit=1), name).items:
        return agent
    raise NotFound(f"Nobody has written under the name {name} in this workspace.")


@dataclass
class Activity:
    agent: str
    hypotheses: list[Hypothesis]
    evidence: list[Evidence]
    events: list[Event]


def activity_of(workspace: Workspace, name: str, since: datetime | None, limit: int) -> Activity:
    if not workspace.event_set.filter(created_by=name).exists():
        raise NotFound(f"Nobody has written under the name {name} in this workspace.")

    def newest(rows: QuerySet[Any]) -> list[Any]:
        rows = rows.filter(created_at__gte=since) if since else rows
        return list(rows.filter(created_by=name).order_by("-created_at", "-pk")[:limit])

    statement = {"hypothesis_statement": F("hypothesis__statement")}
    return Activity(
        name,
        newest(workspace.hypothesis_set.all()),
        newest(workspace.evidence_set.annotate(**statement)),
        newest(workspace.event_set.annotate(**statement)),
    )


def portfolio(hypotheses: QuerySet[Hypothesis]) -> dict[str, Any]:
    totals = hypotheses.aggregate(
        open_confidence=Avg("confidence", filter=Q(status__in=OPEN)),
        **{status.value: Count("id", filter=Q(status=status)) for status in Status},
    )
    open_confidence = totals.pop("open_confidence")
    return {
        "total": sum(totals.values()),
        "open": sum(totals[status] for status in OPEN),
        "by_status": totals,
        "avg_open_confidence": open_confidence,
    }


def last_heartbeat(workspace: Workspace, name: str) -> datetime | None:
    finished = workspace.event_set.filter(
        hypothesis=None, created_by=name, event_type=HeartbeatFinished.event_type
    )
    return finished.aggregate(at=Max("created_at"))["at"]
