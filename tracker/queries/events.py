"""Reading the log."""

from datetime import datetime
from typing import NamedTuple

from django.db.models import QuerySet

from tracker.method.events.hypotheses import ConfidenceChanged
from tracker.method.ledger import Logged
from tracker.models import Event, Hypothesis


def timeline(hypothesis: Hypothesis, event_type: str | None = None) -> QuerySet[Event]:
    events = hypothesis.events.order_by("sequence")
    return events.filter(event_type=event_type) if event_type else events


def confidence_changes(hypothesis: Hypothesis) -> list[ConfidenceChanged]:
    changes = timeline(hypothesis, ConfidenceChanged.event_type).values_list("data", flat=True)
    return [ConfidenceChanged.model_validate(data) for data in changes]


class ChartPoint(NamedTuple):
    at: datetime
    confidence: float
    # "opening", "stated", "retracted" or the type of the evidence behind it.
    cause: str


def confidence_history(hypothesis: Hypothesis, history: list[Logged]) -> list[ChartPoint]:
    steps = [ChartPoint(hypothesis.created_at, hypothesis.initial_confidence, "opening")]
    findings = hypothesis.evidence.order_by("number").values_list(
        "created_at", "confidence_after", "evidence_type", "retracted_at"
    )
    steps += [
        ChartPoint(at, confidence, "retracted" if retracted else kind)
        for at, confidence, kind, retracted in findings
    ]
    steps += [
        ChartPoint(entry.at, change.new_confidence, "stated")
        for entry in history
        if isinstance(change := entry.payload, ConfidenceChanged) and not change.evidence_id
    ]
    return sorted(steps, key=lambda step: step.at)
