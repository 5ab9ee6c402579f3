"""A hypothesis's events and evidence, as the rules read them. Two queries serve any number."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from typing import Any
from uuid import UUID

from django.db.models import QuerySet
from django.db.models.functions import Left

from tracker.method import summary
from tracker.method.events import read_payload
from tracker.method.events.base import Payload
from tracker.method.moves import EvidenceFacts
from tracker.models import Event, Evidence, Hypothesis

_QUOTED_CHARS = 400


def facts_of(evidence: Any, content: str = "") -> EvidenceFacts:
    return EvidenceFacts(
        evidence.evidence_type,
        evidence.update_method,
        is_retracted=bool(evidence.retracted_at),
        tests_criteria=evidence.tests_criteria,
        moved_confidence=evidence.confidence_after != evidence.confidence_before,
        content=content,
    )


def evidence_facts_among(evidence: QuerySet[Any]) -> dict[UUID | None, EvidenceFacts]:
    rows = evidence.annotate(start=Left("content", _QUOTED_CHARS)).values_list(
        *("id", "start", "evidence_type", "update_method", "retracted_at", "tests_criteria"),
        *("confidence_before", "confidence_after"),
        named=True,
    )
    return {row.id: facts_of(row, row.start) for row in rows}


def payloads_among(events: QuerySet[Any], types: Collection[str]) -> dict[UUID, list[Payload]]:
    """By hypothesis, oldest first."""
    rows = events.filter(event_type__in=types).order_by("hypothesis", "sequence")
    payloads = defaultdict(list)
    for hypothesis_id, event_type, data in rows.values_list("hypothesis", "event_type", "data"):
        payloads[hypothesis_id].append(read_payload(event_type, data))
    return payloads


def summaries_of(
    hypotheses: Sequence[Any],
    events: QuerySet[Any] | None = None,
    evidence: QuerySet[Any] | None = None,
) -> Iterator[tuple[Hypothesis, summary.Replayed]]:
    """A migration passes the tables as it knows them."""
    ids = [each.id for each in hypotheses]
    events = Event.objects.all() if events is None else events
    evidence = Evidence.objects.all() if evidence is None else evidence
    payloads = payloads_among(events.filter(hypothesis__in=ids), summary.SUMMARISED_TYPES)
    evidence_by_id = evidence_facts_among(evidence.filter(hypothesis__in=ids))
    for hypothesis in hypotheses:
        yield hypothesis, summary.summarise(hypothesis, payloads[hypothesis.id], evidence_by_id)
