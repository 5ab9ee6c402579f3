"""Telling related hypotheses, one hop away, that something happened."""

from collections.abc import Iterator
from typing import Any, Literal

from django.db.models import QuerySet

from tracker.actions.journal import Journal
from tracker.method.events import EventType
from tracker.method.lifecycle import VOIDED
from tracker.method.signals import SIGNALS, RelationshipType, other_end_hears
from tracker.models import Evidence, Hypothesis, InboxItem, Relationship
from tracker.models.direct import Columns, fetch

_LINK = Columns(Relationship, "link", ("id", "source", "target", "relationship_type", "metadata"))
# All that a signal needs of its hearer. A hypothesis can have hundreds of neighbours.
_HEARER = Columns(Hypothesis, "hearer", ("id", "created_by", "is_archived"))
_CURRENT = f"""
    SELECT {_LINK}, {_HEARER} FROM tracker_relationship link JOIN tracker_hypothesis hearer
    ON hearer.id = CASE link.source_id WHEN %s THEN link.target_id ELSE link.source_id END
    WHERE (link.source_id = %s OR link.target_id = %s) AND NOT link.superseded ORDER BY link.id
"""


def _with_ends(speaker: Hypothesis, values: Iterator[Any]) -> Relationship:
    link, hearer = _LINK.take(values), _HEARER.take(values)
    link.source, link.target = (
        (speaker, hearer) if link.source_id == speaker.id else (hearer, speaker)
    )
    return link


def current_links(journal: Journal, hypothesis: Hypothesis) -> list[Relationship]:
    if hypothesis.id not in journal.links:
        found = fetch(_CURRENT, *[hypothesis.id] * 3)
        journal.links[hypothesis.id] = [_with_ends(hypothesis, iter(each)) for each in found]
    return journal.links[hypothesis.id]


def has_rival(links: list[Relationship]) -> bool:
    return any(link.relationship_type == RelationshipType.COMPETES_WITH for link in links)


def send_signals(
    journal: Journal,
    speaker: Hypothesis,
    links: list[Relationship],
    occasion: Literal["on_evidence", "on_retraction", "on_status"],
    **data: Any,
) -> None:
    for link in links:
        kind, hearer = link.relationship_type, link.other_end(speaker.id)
        if hearer.id in journal.unsignalled:
            continue
        if other_end_hears(kind, speaker_is_source=link.source_id == speaker.id):
            journal.record(
                getattr(SIGNALS[kind], occasion),
                hearer,
                source_hypothesis_id=speaker.id,
                relationship_type=kind,
                **({"critical": True} if link.critical else {}),
                **data,
            )


def _withdraw(journal: Journal, items: QuerySet[InboxItem]) -> None:
    """Clears news that no longer holds from inboxes where it is still unread."""
    # A row that another action has locked is being cleared by it, so waiting gains nothing.
    free = items.filter(read_at=None).select_for_update(skip_locked=True, of=["self"])
    InboxItem.objects.filter(event__in=list(free.values_list("event", flat=True))).update(
        read_at=journal.now
    )


def _items_about(speaker: Hypothesis, links: list[Relationship]) -> QuerySet[InboxItem]:
    ends = [speaker.id, *(link.other_end(speaker.id).id for link in links)]
    return InboxItem.objects.filter(hypothesis__in=ends)


def take_back_evidence_signals(journal: Journal, speaker: Hypothesis, evidence: Evidence) -> None:
    """Whoever has read of the evidence hears that it is retracted. The rest never hear of it."""
    links = current_links(journal, speaker)
    added = [EventType.EVIDENCE_ADDED, *(each.on_evidence for each in SIGNALS.values())]
    news = _items_about(speaker, links).filter(
        event__event_type__in=added, event__data__evidence_id=str(evidence.id)
    )
    have_read = set(news.exclude(read_at=None).values_list("hypothesis", flat=True))
    _withdraw(journal, news)
    send_signals(
        journal,
        speaker,
        [link for link in links if link.other_end(speaker.id).id in have_read],
        "on_retraction",
        evidence_id=evidence.id,
        evidence_type=evidence.evidence_type,
    )


def signal_voiding(journal: Journal, speaker: Hypothesis) -> None:
    links = current_links(journal, speaker)
    news = _items_about(speaker, links).filter(
        event__data__source_hypothesis_id=str(speaker.id), event__data__new_status=speaker.verdict
    )
    _withdraw(journal, news)
    send_signals(
        journal, speaker, links, "on_status", old_status=speaker.verdict, new_status=VOIDED
    )
