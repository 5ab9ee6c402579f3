"""Telling related hypotheses, one hop away, that something happened."""

from collections.abc import Iterator
from typing import Any, Literal

from tracker.actions.journal import Journal
from tracker.method.signals import SIGNALS, RelationshipType, other_end_hears
from tracker.models import Hypothesis, Relationship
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
    occasion: Literal["on_evidence", "on_status"],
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
