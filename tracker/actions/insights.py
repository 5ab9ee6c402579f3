"""Keeping insights and channel goals."""

from typing import Any
from uuid import UUID

from tracker.access.actor import Actor
from tracker.actions.inputs import ChannelChanges, InsightChanges, NewChannel, NewInsight
from tracker.actions.journal import Journal, Written, assign, check_version, writing
from tracker.actions.memory import forget, remember_insight
from tracker.method.errors import Conflict
from tracker.method.events import EventType
from tracker.models import Channel, Hypothesis, Insight, Memory
from tracker.queries.hypotheses import hypotheses_in
from tracker.queries.insights import get_channel, list_channels
from tracker.queries.lookup import Id, find, not_found


def _known_hypotheses(journal: Journal, ids: list[UUID] | None) -> list[Hypothesis]:
    wanted = set(ids or ())
    found = list(hypotheses_in(journal.workspace).filter(id__in=wanted))
    if len(found) != len(wanted):
        raise not_found("hypothesis")
    return found


def _described(insight: Insight) -> dict[str, Any]:
    names = ("channel", "insight_type", "content", "metadata", "hypothesis_ids")
    return {"insight_id": insight.id, **{name: getattr(insight, name) for name in names}}


def _lock_insight(journal: Journal, insight_id: Id) -> Insight:
    return find(journal.workspace.insight_set.select_for_update(), insight_id, "insight")


def create_insight(actor: Actor, new: NewInsight) -> Written[Insight]:
    with writing(actor) as journal:
        insight = Insight.objects.create(
            **journal.stamp,
            channel=new.channel,
            insight_type=new.insight_type.value,
            content=new.content,
            metadata=new.metadata,
            updated_at=journal.now,
        )
        insight.hypotheses.add(*_known_hypotheses(journal, new.hypothesis_ids))
        remember_insight(insight)
        journal.record(EventType.INSIGHT_CREATED, **_described(insight))
        return journal.written(insight)


def update_insight(actor: Actor, insight_id: Id, changes: InsightChanges) -> Written[Insight]:
    with writing(actor) as journal:
        insight = _lock_insight(journal, insight_id)
        check_version(insight.version, changes.expected_version)
        names = {"content", "metadata", "insight_type", "channel"}
        changed = assign(
            insight, changes.model_dump(mode="json", include=names, exclude_unset=True)
        )
        if "hypothesis_ids" in changes.model_fields_set:
            old, new = insight.hypothesis_ids, sorted(set(changes.hypothesis_ids or ()))
            if old != new:
                insight.hypotheses.set(_known_hypotheses(journal, new))
                changed["hypothesis_ids"] = {"old": old, "new": new}
        if changed:
            insight.version += 1
            insight.updated_by, insight.updated_at = actor.name, journal.now
            insight.save()
            remember_insight(insight)
            journal.record(EventType.INSIGHT_UPDATED, insight_id=insight.id, **changed)
        return journal.written(insight)


def delete_insight(actor: Actor, insight_id: Id) -> None:
    with writing(actor) as journal:
        insight = _lock_insight(journal, insight_id)
        journal.record(EventType.INSIGHT_DELETED, **_described(insight))
        forget(Memory.objects.filter(about=insight.id))
        insight.delete()


def create_channel(actor: Actor, new: NewChannel) -> Written[Channel]:
    with writing(actor) as journal:
        journal.lock_workspace()
        if list_channels(actor.workspace, new.name).exists():
            raise Conflict(f"The channel {new.name} already has a goal. Change that one instead.")
        channel = Channel.objects.create(
            **journal.stamp, name=new.name, goal=new.goal, updated_at=journal.now
        )
        journal.record(EventType.CHANNEL_CREATED, name=new.name, goal=new.goal)
        return journal.written(channel)


def update_channel(actor: Actor, name: str, changes: ChannelChanges) -> Written[Channel]:
    with writing(actor) as journal:
        channel = get_channel(list_channels(actor.workspace).select_for_update(), name)
        check_version(channel.version, changes.expected_version)
        if changed := assign(channel, changes.model_dump(include={"goal"}, exclude_unset=True)):
            channel.version += 1
            channel.updated_by, channel.updated_at = actor.name, journal.now
            channel.save()
            journal.record(EventType.CHANNEL_UPDATED, name=name, **changed)
        return journal.written(channel)


def delete_channel(actor: Actor, name: str) -> None:
    """Only the goal goes. Hypotheses and insights keep the channel."""
    with writing(actor) as journal:
        channel = get_channel(list_channels(actor.workspace).select_for_update(), name)
        journal.record(EventType.CHANNEL_DELETED, name=name, goal=channel.goal)
        channel.delete()
