"""Who hears of an event, and when an inbox item stops being unread."""

from collections.abc import Iterable
from uuid import UUID

from django.db.models import QuerySet

from tracker.actions.journal import Journal
from tracker.method.events.hypotheses import ConfidenceChanged
from tracker.method.events.signals import Signal
from tracker.method.signals import priority_of
from tracker.models import Event, Hypothesis, InboxItem


def recipients_of(event: Event) -> list[str]:
    """A hypothesis's author hears of its signals, and of whatever others do to it."""
    hypothesis, payload = event.hypothesis, event.payload
    if hypothesis is None:
        return []
    if isinstance(payload, Signal):
        return [] if hypothesis.is_archived else [hypothesis.created_by]
    # A step in confidence that follows from evidence or a board is no news of its own.
    if isinstance(payload, ConfidenceChanged) and (payload.evidence_id or payload.investigation_id):
        return []
    return [] if hypothesis.created_by == event.created_by else [hypothesis.created_by]


def _clear_for_authors(journal: Journal) -> None:
    """Changing one's own hypothesis shows that one has seen its news."""
    changed = [
        held.row.id
        for held in journal.rows.all(Hypothesis)
        if held.row.created_by == journal.actor.name
        and held.original
        and not held.original.items() <= vars(held.row).items()
    ]
    if changed:
        unread = InboxItem.objects.filter(hypothesis__in=changed, read_at=None)
        unread.update(read_at=journal.now)


def deliver(journal: Journal, events: Iterable[Event]) -> None:
    """For events that have been saved."""
    _clear_for_authors(journal)
    for event in events:
        for recipient in recipients_of(event):
            item = InboxItem(
                workspace_id=event.workspace_id,
                event_id=event.sequence,
                hypothesis_id=event.hypothesis_id,
                investigation_id=event.investigation_id,
                recipient=recipient,
                priority=priority_of(event.payload),
            )
            journal.rows.add(item)


def mark_read(journal: Journal, items: QuerySet[InboxItem]) -> list[UUID]:
    """Returns the events of those that were unread."""
    # A row that another action has locked is being cleared by it, so waiting gains nothing.
    free = items.filter(read_at=None).select_for_update(skip_locked=True, of=["self"])
    found = dict(free.values_list("id", "event__id"))
    InboxItem.objects.filter(id__in=list(found)).update(read_at=journal.now)
    return list(found.values())
