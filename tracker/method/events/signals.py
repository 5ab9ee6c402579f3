"""Signals: events on a hypothesis that tell of a change to one that is linked to it."""

from uuid import UUID

from tracker.method.confidence import EvidenceType
from tracker.method.events.base import AboutEvidence, Payload
from tracker.method.links import TARGET_NOUNS, RelationshipType

_STATUS_VERBS = {
    "active": "readied",
    "testing": "began testing",
    "inconclusive": "left unsettled",
    "voided": "voided the conclusion of",
}


class Signal(Payload):
    icon = "signal"

    source_hypothesis_id: UUID
    relationship_type: RelationshipType
    critical: bool = False

    @property
    def sender_noun(self) -> str:
        return TARGET_NOUNS[self.relationship_type]

    def named_hypothesis(self) -> UUID | None:
        return self.source_hypothesis_id


class EvidenceSignal(Signal, AboutEvidence):
    evidence_type: EvidenceType

    def describe(self) -> str:
        return f"added {self.evidence_type} evidence to the {self.sender_noun}"


class RetractionSignal(Signal, AboutEvidence):
    evidence_type: EvidenceType

    def describe(self) -> str:
        return f"retracted {self.evidence_type} evidence on the {self.sender_noun}"


class StatusSignal(Signal):
    old_status: str
    # A status, or "voided".
    new_status: str

    def describe(self) -> str:
        return f"{_STATUS_VERBS.get(self.new_status, self.new_status)} the {self.sender_noun}"


class ChildEvidenceAdded(EvidenceSignal):
    event_type = "child_evidence_added"


class ChildEvidenceRetracted(RetractionSignal):
    event_type = "child_evidence_retracted"


class ChildStatusChanged(StatusSignal):
    event_type = "child_status_changed"


class CompetingEvidenceAdded(EvidenceSignal):
    event_type = "competing_evidence_added"


class CompetingEvidenceRetracted(RetractionSignal):
    event_type = "competing_evidence_retracted"


class CompetingStatusChanged(StatusSignal):
    event_type = "competing_status_changed"


class DependencyEvidenceAdded(EvidenceSignal):
    event_type = "dependency_evidence_added"


class DependencyEvidenceRetracted(RetractionSignal):
    event_type = "dependency_evidence_retracted"


class DependencyStatusChanged(StatusSignal):
    event_type = "dependency_status_changed"
