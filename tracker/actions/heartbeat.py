"""Clearing the inbox and the heartbeat."""

from collections.abc import Collection
from typing import Literal
from uuid import UUID

from django.db.models import QuerySet

from tracker.access.actor import Actor
from tracker.actions.journal import Journal, Written, writing
from tracker.method.events import EventType
from tracker.method.roles import Power
from tracker.models import AcknowledgedFlag, Event, InboxItem
from tracker.queries.heartbeat import STEPS, Review, Row, heartbeat
from tracker.queries.inbox import inbox_items
from tracker.queries.lookup import Id

# A deadline can't be waved away: it is met or moved.
AcknowledgeableStep = Literal["parents", "rivals", "audit", "lessons"]


def _mark_read(journal: Journal, items: QuerySet[InboxItem]) -> int:
    # A row that another action has locked is being cleared by it, so waiting gains nothing.
    free = items.select_for_update(skip_locked=True, of=["self"])
    found = dict(free.values_list("event", "event__id"))
    if found:
        InboxItem.objects.filter(event__in=list(found)).update(read_at=journal.now)
        journal.record(EventType.INBOX_ACKNOWLEDGED, event_ids=list(found.values()))
    return len(found)


def acknowledge_inbox(actor: Actor, event_ids: Collection[UUID]) -> Written[int]:
    """Clears those of `event_ids` that are unread in the actor's own inbox."""
    with writing(actor, Power.COMMENT) as journal:
        mine = inbox_items(actor.workspace, actor.name)
        return journal.written(_mark_read(journal, mine.filter(event__id__in=event_ids)))


def acknowledge_hypothesis(actor: Actor, hypothesis_id: Id, up_to: int) -> Written[int]:
    """Clears a hypothesis's items as far as the event numbered `up_to`, for its author."""
    with writing(actor) as journal:
        hypothesis = journal.lock(hypothesis_id)
        items = inbox_items(actor.workspace, hypothesis.created_by).filter(hypothesis=hypothesis)
        return journal.written(_mark_read(journal, items.filter(event__lte=up_to)))


def acknowledge_flag(actor: Actor, hypothesis_id: Id, step: AcknowledgeableStep) -> Written[int]:
    """Lets a heartbeat row stand until something behind it changes."""
    with writing(actor) as journal:
        hypothesis = journal.lock(hypothesis_id)
        found = STEPS[step](Review(actor.workspace, only=hypothesis.id)).items
        rows = [row for row in found if isinstance(row, Row)]
        for row in rows:
            AcknowledgedFlag.objects.update_or_create(
                hypothesis=hypothesis, step=step, defaults={"state": row.state}
            )
            journal.record(EventType.FLAG_ACKNOWLEDGED, hypothesis, step=step, flags=row.flags)
        return journal.written(len(rows))


def finish_heartbeat(actor: Actor, channel: str | None) -> Written[Event]:
    left = heartbeat(Review(actor.workspace, actor.name, channel, limit=0)).to_do
    with writing(actor, Power.COMMENT) as journal:
        event = journal.record(EventType.HEARTBEAT_FINISHED, channel=channel, left_to_do=left)
        return journal.written(event)
