"""Clearing the inbox and the heartbeat."""

from collections.abc import Collection
from typing import Literal
from uuid import UUID

from django.db.models import QuerySet

from tracker.access.actor import Actor
from tracker.actions.inbox import mark_read
from tracker.actions.journal import Journal, Written
from tracker.actions.writing import writing
from tracker.method.events import notes
from tracker.method.roles import Power
from tracker.models import AcknowledgedFlag, Event, InboxItem
from tracker.queries.heartbeat import STEPS, HeartbeatRow, HeartbeatScope, agent_heartbeat
from tracker.queries.lookup import Id
from tracker.queries.notifications import ACTION, of_actions, unread_by

# A deadline can't be acknowledged: it has to be met or moved.
AcknowledgeableStep = Literal["parents", "rivals", "audit", "lessons"]


def _acknowledge(journal: Journal, items: QuerySet[InboxItem]) -> int:
    if event_ids := mark_read(journal, items):
        journal.record(notes.InboxAcknowledged(event_ids=event_ids))
    return len(event_ids)


def acknowledge_inbox(actor: Actor, event_ids: Collection[UUID]) -> Written[int]:
    """Clears those of `event_ids` that are unread in the actor's own inbox."""
    with writing(actor, Power.COMMENT) as journal:
        mine = unread_by(actor.workspace, actor.name)
        return journal.written(_acknowledge(journal, mine.filter(event__id__in=event_ids)))


def clear_notifications(actor: Actor, ids: Collection[UUID]) -> Written[int]:
    """Each with all else that its action brought the actor. Answers with how many there were."""
    with writing(actor, Power.COMMENT) as journal:
        mine = unread_by(actor.workspace, actor.name)
        actions = set(mine.filter(event__id__in=ids).values_list(ACTION, flat=True))
        _acknowledge(journal, of_actions(mine, actions))
        return journal.written(len(actions))


def clear_news(actor: Actor, up_to: int) -> Written[int]:
    """All that asks nothing of the actor, as far as the event numbered `up_to`."""
    with writing(actor, Power.COMMENT) as journal:
        mine = unread_by(actor.workspace, actor.name)
        asks = mine.filter(asked__isnull=False).values(action=ACTION)
        news = mine.filter(event__lte=up_to).alias(action=ACTION).exclude(action__in=asks)
        return journal.written(_acknowledge(journal, news))


def acknowledge_hypothesis(actor: Actor, hypothesis_id: Id, up_to: int) -> Written[int]:
    """Clears the actor's own items on a hypothesis, as far as the event numbered `up_to`."""
    with writing(actor, Power.COMMENT) as journal:
        mine = unread_by(actor.workspace, actor.name).filter(hypothesis=journal.lock(hypothesis_id))
        return journal.written(_acknowledge(journal, mine.filter(event__lte=up_to)))


def acknowledge_flag(actor: Actor, hypothesis_id: Id, step: AcknowledgeableStep) -> Written[int]:
    """Lets a heartbeat row stand until something behind it changes."""
    with writing(actor) as journal:
        hypothesis = journal.lock(hypothesis_id)
        found = STEPS[step](HeartbeatScope(actor.workspace, only=hypothesis.id)).items
        rows = [row for row in found if isinstance(row, HeartbeatRow)]
        for row in rows:
            for earlier in AcknowledgedFlag.objects.filter(hypothesis=hypothesis, step=step):
                journal.rows.remove(earlier)
            journal.rows.add(AcknowledgedFlag(hypothesis=hypothesis, step=step, state=row.state))
            journal.record(notes.FlagAcknowledged(step=step, flags=row.flags), hypothesis)
        return journal.written(len(rows))


def finish_heartbeat(actor: Actor, channel: str | None) -> Written[Event]:
    left = agent_heartbeat(HeartbeatScope(actor.workspace, actor.name, channel, limit=0)).to_do
    with writing(actor, Power.COMMENT) as journal:
        event = journal.record(notes.HeartbeatFinished(channel=channel, left_to_do=left))
        return journal.written(event)
