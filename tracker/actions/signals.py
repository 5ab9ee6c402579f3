"""Telling related hypotheses, one hop away, that something happened."""

from collections.abc import Iterator
from typing import Any

from django.db.models import QuerySet

from tracker.actions.inbox import mark_read
from tracker.actions.journal import Journal
from tracker.method.events.hypotheses import EvidenceAdded
from tracker.method.lifecycle import VOIDED
from tracker.method.links import RelationshipType
from tracker.method.signals import SIGNALS, Signals, other_end_is_signalled
from tracker.models import Evidence, Hypothesis, InboxItem, Relationship
from tracker.models.direct import Columns, fetch

_LINK = Columns(Relationship, "link", ("id", "source", "target", "relationship_type", "metadata"))
# All that a signal needs of its receiver. A hypothesis can have hundreds of neighbours.
_RECEIVER = Columns(Hypothesis, "receiver", ("id", "owner", "status", "is_archived"))
_CURRENT = f"""
    SELECT {_LINK}, {_RECEIVER} FROM tracker_relationship link JOIN tracker_hypothesis receiver
    ON receiver.id = CASE link.source_id WHEN %s THEN link.target_id ELSE link.source_id END
    WHERE (link.source_id = %s OR link.target_id = %s) AND NOT link.superseded ORDER BY link.id
"""


def _with_ends(sender: Hypothesis, values: Iterator[Any]) -> Relationship:
    link, receiver = _LINK.take(values), _RECEIVER.take(values)
    link.source, link.target = (
        (sender, receiver) if link.source_id == sender.id else (receiver, sender)
    )
    return link


def current_links(journal: Journal, hypothesis: Hypothesis) -> list[Relationship]:
    if hypothesis.id not in journal.links:
        found = fetch(_CURRENT, *[hypothesis.id] * 3)
        journal.links[hypothesis.id] = [_with_ends(hypothesis, iter(each)) for each in found]
    return journal.links[hypothesis.id]


def has_rival(links: list[Relationship]) -> bool:
    return any(link.relationship_type == RelationshipType.COMPETES_WITH for link in links)


def _receivers(
    journal: Journal, sender: Hypothesis, links: list[Relationship]
) -> Iterator[tuple[Hypothesis, Signals, dict[str, Any]]]:
    """Each hypothesis to signal, with the signals of its link and the fields that they share."""
    for link in links:
        kind, receiver = link.relationship_type, link.other_end(sender.id)
        is_signalled = other_end_is_signalled(kind, sender_is_source=link.source_id == sender.id)
        if is_signalled and receiver.id not in journal.unsignalled:
            shared = {
                "source_hypothesis_id": sender.id,
                "relationship_type": kind,
                "critical": link.critical,
            }
            yield receiver, SIGNALS[kind], shared


def signal_evidence(journal: Journal, sender: Hypothesis, evidence: Evidence) -> None:
    for receiver, signals, shared in _receivers(journal, sender, current_links(journal, sender)):
        signal = signals.on_evidence(
            **shared, evidence_id=evidence.id, evidence_type=evidence.evidence_type
        )
        journal.record(signal, receiver)


def signal_status(journal: Journal, sender: Hypothesis, old: str, new: str) -> None:
    for receiver, signals, shared in _receivers(journal, sender, current_links(journal, sender)):
        journal.record(signals.on_status(**shared, old_status=old, new_status=new), receiver)


def _items_near(sender: Hypothesis, links: list[Relationship]) -> QuerySet[InboxItem]:
    ends = [sender.id, *(link.other_end(sender.id).id for link in links)]
    return InboxItem.objects.filter(hypothesis__in=ends)


def signal_retraction(journal: Journal, sender: Hypothesis, evidence: Evidence) -> None:
    """Whoever has read of the evidence hears that it is retracted. The rest never hear of it."""
    links = current_links(journal, sender)
    added = [EvidenceAdded.event_type, *(each.on_evidence.event_type for each in SIGNALS.values())]
    news = _items_near(sender, links).filter(
        event__event_type__in=added, event__data__evidence_id=str(evidence.id)
    )
    have_read = set(
        news.filter(is_own=True).exclude(read_at=None).values_list("hypothesis", flat=True)
    )
    mark_read(journal, news)
    for receiver, signals, shared in _receivers(journal, sender, links):
        if receiver.id in have_read:
            signal = signals.on_retraction(
                **shared, evidence_id=evidence.id, evidence_type=evidence.evidence_type
            )
            journal.record(signal, receiver)


def signal_voiding(journal: Journal, sender: Hypothesis, verdict: str) -> None:
    news = _items_near(sender, current_links(journal, sender)).filter(
        event__data__source_hypothesis_id=str(sender.id), event__data__new_status=verdict
    )
    mark_read(journal, news)
    signal_status(journal, sender, verdict, VOIDED)
