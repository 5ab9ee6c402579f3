"""Keeping insights and channel goals."""

from typing import Any
from uuid import UUID

from tracker.access.actor import Actor
from tracker.actions.edits import assign, check_version, input_values
from tracker.actions.inputs import ChannelChanges, InsightChanges, NewChannel, NewInsight
from tracker.actions.journal import Journal, Written
from tracker.actions.writing import writing
from tracker.method.errors import Conflict
from tracker.method.events import notes
from tracker.method.events.base import Change
from tracker.models import Channel, Hypothesis, Insight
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
    insights = journal.workspace.insight_set.select_for_update()
    return journal.rows.hold(find(insights, insight_id, "insight"))


def _lock_channel(journal: Journal, name: str) -> Channel:
    return journal.rows.hold(
        get_channel(list_channels(journal.workspace).select_for_update(), name)
    )


def create_insight(actor: Actor, new: NewInsight) -> Written[Insight]:
    with writing(actor) as journal:
        values = input_values(new, NewInsight, but={"hypothesis_ids"})
        insight = Insight(**journal.stamp, **values, updated_at=journal.now)
        journal.rows.add(insight)
        known = _known_hypotheses(journal, new.hypothesis_ids)
        for hypothesis in known:
            journal.rows.add(Insight.hypotheses.through(insight=insight, hypothesis=hypothesis))
        journal.record(notes.InsightCreated(**_described(insight)))
        return journal.written(insight)


def update_insight(actor: Actor, insight_id: Id, changes: InsightChanges) -> Written[Insight]:
    with writing(actor) as journal:
        insight = _lock_insight(journal, insight_id)
        check_version(insight.version, changes.expected_version)
        values = input_values(changes, InsightChanges, but={"hypothesis_ids"}, only_set=True)
        changed = assign(insight, values)
        if "hypothesis_ids" in changes.model_fields_set:
            old, new = insight.hypothesis_ids, sorted(set(changes.hypothesis_ids or ()))
            if old != new:
                insight.hypotheses.set(_known_hypotheses(journal, new))
                changed["hypothesis_ids"] = Change(old=old, new=new)
        if changed:
            insight.version += 1
            insight.updated_by, insight.updated_at = actor.name, journal.now
            journal.record(notes.InsightUpdated(insight_id=insight.id, **changed))
        return journal.written(insight)


def delete_insight(actor: Actor, insight_id: Id) -> None:
    with writing(actor) as journal:
        insight = _lock_insight(journal, insight_id)
        journal.record(notes.InsightDeleted(**_described(insight)))
        journal.rows.remove(insight)


def create_channel(actor: Actor, new: NewChannel) -> Written[Channel]:
    with writing(actor) as journal:
        journal.lock_workspace()
        if list_channels(actor.workspace, new.name).exists():
            raise Conflict(f"The channel {new.name} already has a goal. Change that one instead.")
        channel = Channel(**journal.stamp, **input_values(new, NewChannel), updated_at=journal.now)
        journal.record(notes.ChannelCreated(name=new.name, goal=new.goal))
        return journal.written(journal.rows.add(channel))


def update_channel(actor: Actor, name: str, changes: ChannelChanges) -> Written[Channel]:
    with writing(actor) as journal:
        channel = _lock_channel(journal, name)
        check_version(channel.version, changes.expected_version)
        if changed := assign(channel, input_values(changes, ChannelChanges, only_set=True)):
            channel.version += 1
            channel.updated_by, channel.updated_at = actor.name, journal.now
            journal.record(notes.ChannelUpdated(name=name, **changed))
        return journal.written(channel)


def delete_channel(actor: Actor, name: str) -> None:
    """Only the goal goes. Hypotheses and insights keep the channel."""
    with writing(actor) as journal:
        channel = _lock_channel(journal, name)
        journal.record(notes.ChannelDeleted(name=name, goal=channel.goal))
        journal.rows.remove(channel)
