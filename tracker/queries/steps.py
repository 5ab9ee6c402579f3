"""Each change of a hypothesis's confidence, with the evidence behind it."""

from collections import defaultdict
from collections.abc import Collection
from typing import Any
from uuid import UUID

from django.db.models.functions import Left

from tracker.method.events import EventType
from tracker.method.moves import Cause, Finding, Step
from tracker.models import Event, Evidence

_CAUSES = {
    "evidence_id": Cause.EVIDENCE,
    "opening": Cause.OPENING,
    "concluding": Cause.CONCLUDING,
    "investigation_id": Cause.BOARD,
}


def step_of(data: dict[str, Any], finding: Finding | None) -> Step:
    cause = next((cause for key, cause in _CAUSES.items() if data.get(key)), Cause.STATED)
    return Step(data["old_confidence"], data["new_confidence"], cause, data["reason"], finding)


def confidence_steps(ids: Collection[UUID]) -> dict[UUID, list[Step]]:
    """Oldest first, in two queries for any number of hypotheses."""
    evidence = Evidence.objects.filter(hypothesis__in=ids, update_method__isnull=False)
    findings = {
        str(evidence_id): Finding(kind, method, bool(retracted_at), content)
        for evidence_id, kind, method, retracted_at, content in evidence.values_list(
            "id", "evidence_type", "update_method", "retracted_at", Left("content", 400)
        )
    }
    changes = Event.objects.filter(hypothesis__in=ids, event_type=EventType.CONFIDENCE_CHANGED)
    steps = defaultdict(list)
    for hypothesis_id, data in changes.order_by("sequence").values_list("hypothesis", "data"):
        steps[hypothesis_id].append(step_of(data, findings.get(data.get("evidence_id"))))
    return steps
