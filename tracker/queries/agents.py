"""Who has written to the record. An author is a name, whether a person's or an agent's."""

from collections import Counter
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

from django.db.models import F, Max, OuterRef, QuerySet, Subquery, Sum

from tracker.method.errors import NotFound
from tracker.method.events.notes import HeartbeatFinished
from tracker.method.lifecycle import OPEN, Status
from tracker.method.names import ParticipantKind
from tracker.method.tallies import Counted, mean_confidence
from tracker.models import Event, Evidence, Hypothesis, Workspace
from tracker.queries.lookup import Page, Paging, page_of
from tracker.queries.participants import kinds_of
from tracker.queries.tallies import tallies_of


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


def _time_of(events: QuerySet[Event], order: str) -> Subquery:
    theirs = events.filter(created_by=OuterRef("name"))
    return Subquery(theirs.order_by(order).values("created_at")[:1])


def _heartbeats(workspace: Workspace) -> QuerySet[Event]:
    return workspace.event_set.filter(hypothesis=None, event_type=HeartbeatFinished.event_type)


def list_agents(workspace: Workspace, paging: Paging, name: str | None = None) -> Page[Agent]:
    authors = tallies_of(workspace, Counted.EVENTS_BY, name=name).annotate(
        first=_time_of(workspace.event_set.all(), "created_at"),
        last=_time_of(workspace.event_set.all(), "-created_at"),
        heartbeat=_time_of(_heartbeats(workspace), "-created_at"),
    )
    rows = authors.order_by("-last", "name").values_list(
        "name", "count", "first", "last", "heartbeat"
    )
    page = page_of(rows, paging)
    kinds = kinds_of(workspace, [author for author, *_ in page.items])
    agents = {
        author: Agent(
            author, total, first, last, heartbeat, kinds.get(author, ParticipantKind.AGENT)
        )
        for author, total, first, last, heartbeat in page.items
    }
    work = tallies_of(workspace, Counted.HYPOTHESES_BY, Counted.EVIDENCE_BY).filter(name__in=agents)
    for author, counted, channel, count in work.values_list("name", "counted", "channel", "count"):
        agent = agents[author]
        if counted == Counted.HYPOTHESES_BY:
            agent.total_hypotheses += count
        else:
            agent.total_evidence += count
        agent.channels = sorted({*agent.channels, channel} - {""})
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


def portfolio(workspace: Workspace, owner: str | None, channel: str | None) -> dict[str, Any]:
    """With no owner, the team's."""
    counted, summed = (
        (Counted.OWNED, Counted.OWNED_CONFIDENCE)
        if owner
        else (Counted.HYPOTHESES, Counted.CONFIDENCE)
    )
    rows = tallies_of(workspace, counted, summed, name=owner, channel=channel)
    sums = rows.values_list("counted", "status").annotate(total=Sum("count"))
    totals = Counter({(kind, status): total for kind, status, total in sums})
    by_status = {status.value: totals[counted, status] for status in Status}
    still_open = sum(by_status[status] for status in OPEN)
    confidence = sum(totals[summed, status] for status in OPEN)
    return {
        "total": sum(by_status.values()),
        "open": still_open,
        "by_status": by_status,
        "avg_open_confidence": mean_confidence(confidence, still_open),
    }


def last_heartbeat(workspace: Workspace, name: str) -> datetime | None:
    return _heartbeats(workspace).filter(created_by=name).aggregate(at=Max("created_at"))["at"]
