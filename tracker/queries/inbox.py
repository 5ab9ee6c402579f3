"""What an author has yet to read, each item with what to do about it."""

from dataclasses import dataclass
from datetime import datetime
from uuid import UUID

from django.db.models import Q, QuerySet

from tracker.method.events.signals import ChildStatusChanged, StatusSignal
from tracker.method.lifecycle import OPEN, VERDICTS
from tracker.method.links import RelationshipType
from tracker.method.notifications import advice_on
from tracker.method.signals import Priority, suggestion
from tracker.models import Event, Hypothesis, InboxItem, Relationship, Workspace
from tracker.queries.lookup import Page, Paging, page_of

URGENT_FIRST = ("-priority", "-event_id")


@dataclass
class InboxEntry:
    event: Event
    hypothesis: Hypothesis
    priority: str
    suggested_action: str
    read_at: datetime | None


def inbox_items(
    workspace: Workspace,
    recipient: str | None,
    *,
    channel: str | None = None,
    since: datetime | None = None,
    include_read: bool = False,
) -> QuerySet[InboxItem]:
    """Those for a hypothesis's owner, or that ask something. With no recipient, everyone's."""
    items = InboxItem.objects.filter(workspace=workspace, hypothesis__isnull=False)
    items = items.filter(Q(is_own=True) | Q(asked__isnull=False))
    if recipient:
        items = items.filter(recipient=recipient)
    if channel:
        items = items.filter(hypothesis__channel=channel)
    if since:
        items = items.filter(event__created_at__gte=since)
    return items if include_read else items.filter(read_at=None)


def _told_of_doubted_verdicts(workspace: Workspace, events: list[Event]) -> set[UUID]:
    sources = {
        event.id: told.source_hypothesis_id
        for event in events
        if isinstance(told := event.payload, StatusSignal) and told.new_status in VERDICTS
    }
    doubted = workspace.hypothesis_set.filter(id__in=sources.values(), distrust__isnull=False)
    ids = set(doubted.values_list("id", flat=True))
    return {event_id for event_id, source in sources.items() if source in ids}


def with_suggestions(workspace: Workspace, items: list[InboxItem]) -> list[InboxEntry]:
    """Suggestions are worked out on reading, so they fit the record as it is now."""
    parents = {
        item.hypothesis_id
        for item in items
        if item.event.event_type == ChildStatusChanged.event_type
    }
    open_parts = Relationship.objects.filter(
        source__in=parents,
        relationship_type=RelationshipType.DECOMPOSES_INTO,
        target__status__in=OPEN,
    )
    waiting = set(open_parts.values_list("source", flat=True))
    in_doubt = _told_of_doubted_verdicts(workspace, [item.event for item in items])
    entries = []
    for item in items:
        event, hypothesis = item.event, item.hypothesis
        assert hypothesis
        hypothesis.workspace = workspace
        advice = advice_on(item.asked, is_concluded=hypothesis.is_concluded) or suggestion(
            event.payload,
            receiver_is_open=hypothesis.is_open,
            parts_concluded=hypothesis.id not in waiting,
            source_in_doubt=event.id in in_doubt,
        )
        priority = Priority(item.priority).name.lower()
        entries.append(InboxEntry(event, hypothesis, priority, advice, item.read_at))
    return entries


def inbox_page(
    workspace: Workspace, items: QuerySet[InboxItem], paging: Paging
) -> Page[InboxEntry]:
    # The ids first, or SQLite would join every item before it sorts them.
    page = page_of(items.order_by(*URGENT_FIRST).values_list("id", flat=True), paging)
    shown = InboxItem.objects.filter(id__in=page.items).select_related("event", "hypothesis")
    entries = with_suggestions(workspace, list(shown.order_by(*URGENT_FIRST)))
    return Page(entries, page.total, page.offset, page.limit)
