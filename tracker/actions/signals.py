"""Telling related hypotheses, one hop away, that something happened."""

from typing import Any, Literal

from tracker.actions.journal import Journal
from tracker.method.signals import SIGNALS, RelationshipType, other_end_hears
from tracker.models import Hypothesis, Relationship
from tracker.queries.relationships import links_touching

# All that a signal needs of its hearer. A hypothesis can have hundreds of neighbours.
_HEARER = [
    f"{end}__{name}" for end in ("source", "target") for name in ("created_by", "is_archived")
]


def current_links(journal: Journal, hypothesis: Hypothesis) -> list[Relationship]:
    if hypothesis.id not in journal.links:
        links = links_touching([hypothesis.id]).filter(superseded=False).order_by("id")
        journal.links[hypothesis.id] = list(
            links.select_related("source", "target").only("relationship_type", "metadata", *_HEARER)
        )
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
