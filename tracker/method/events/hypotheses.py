"""Events on one hypothesis."""

from datetime import datetime
from typing import Any
from uuid import UUID

from tracker.method.confidence import EvidenceType, percent
from tracker.method.events.base import AboutEvidence, Change, Payload, WithReason
from tracker.method.fields import is_same_text
from tracker.method.lifecycle import VERDICTS, Status
from tracker.method.links import SOURCE_NOUNS, TARGET_NOUNS, RelationshipType
from tracker.method.moves import Cause


class MaybeImported(Payload):
    # Copied from a file, so it says nothing of how its author worked here.
    imported: bool = False

    def is_imported(self) -> bool:
        return self.imported


class Created(MaybeImported):
    event_type, icon = "created", "draft"

    statement: str
    status: Status
    confidence: float
    confidence_stated: bool | None = None
    parent_id: UUID | None = None
    description: str | None = None
    context: str | None = None
    falsification_criteria: str | None = None
    disconfirmation_search: str | None = None
    null_hypothesis: str | None = None
    experimental_design: dict[str, Any] | None = None
    significance_level: float | None = None
    outcome: dict[str, Any] | None = None
    metadata: dict[str, Any] | None = None
    tags: list[str] = []
    channel: str | None = None
    deadline: datetime | None = None
    blind_forecasts: bool = False

    def describe(self) -> str:
        return "recorded this revision of" if self.parent_id else "recorded it"

    def named_hypothesis(self) -> UUID | None:
        return self.parent_id


class Updated(Payload):
    event_type = "updated"

    statement: Change | None = None
    description: Change | None = None
    context: Change | None = None
    falsification_criteria: Change | None = None
    disconfirmation_search: Change | None = None
    null_hypothesis: Change | None = None
    experimental_design: Change | None = None
    significance_level: Change | None = None
    outcome: Change | None = None
    metadata: Change | None = None
    tags: Change | None = None
    channel: Change | None = None
    deadline: Change | None = None
    blind_forecasts: Change | None = None
    reason: str | None
    # The plan changed after testing began.
    amendment: bool = False

    @property
    def is_rewording(self) -> bool:
        return bool(self.statement and not is_same_text(self.statement.old, self.statement.new))

    def describe(self) -> str:
        if self.blind_forecasts and len(self.edits()) == 1:
            return "began a blind round" if self.blind_forecasts.new else "ended the blind round"
        names = ", ".join(name.replace("_", " ") for name in self.edits())
        return f"{'amended' if self.amendment else 'edited'} {names}"

    def remark(self) -> str | None:
        return self.reason


class Archived(Payload):
    event_type, icon, wording = "archived", "archived", "archived it"


class Unarchived(Payload):
    event_type, icon, wording = "unarchived", "archived", "restored it"


class StatusChanged(MaybeImported):
    event_type = "status_changed"

    old_status: Status
    new_status: Status
    # With a conclusion: the gate as it was frozen.
    gate: dict[str, Any] | None = None
    reason: str | None = None

    def describe(self) -> str:
        if self.new_status in VERDICTS:
            return f"concluded: {self.new_status}"
        steps = {Status.TESTING: "started testing", Status.ACTIVE: "marked it ready to test"}
        return steps.get(self.new_status, self.new_status)

    def symbol(self) -> str:
        return self.new_status

    def remark(self) -> str | None:
        return self.reason


class ConfidenceChanged(MaybeImported):
    event_type, icon = "confidence_changed", "trend"

    old_confidence: float
    new_confidence: float
    reason: str | None
    evidence_id: UUID | None = None
    # The board that rescaled it.
    investigation_id: UUID | None = None
    # It replaced a default that nobody held.
    opening: bool = False
    # It was given together with the conclusion.
    concluding: bool = False
    # Its id in hypothesis-tracker-mcp.
    import_id: str | None = None

    @property
    def cause(self) -> Cause:
        if self.evidence_id:
            return Cause.EVIDENCE
        if self.opening:
            return Cause.OPENING
        if self.concluding:
            return Cause.CONCLUDING
        return Cause.BOARD if self.investigation_id else Cause.STATED

    def describe(self) -> str:
        old, new = percent(self.old_confidence), percent(self.new_confidence)
        return f"stated {new}" if old == new else f"moved confidence from {old} to {new}"

    def remark(self) -> str | None:
        return self.reason

    def named_evidence(self) -> UUID | None:
        return self.evidence_id

    def is_imported(self) -> bool:
        return self.imported or self.import_id is not None


class EvidenceAdded(AboutEvidence, MaybeImported):
    event_type = "evidence_added"

    evidence_type: EvidenceType

    def describe(self) -> str:
        return f"added {self.evidence_type} evidence"

    def symbol(self) -> str:
        return self.evidence_type


class EvidenceRetracted(AboutEvidence, WithReason):
    event_type, icon, wording = "evidence_retracted", "warning", "retracted evidence"

    evidence_type: EvidenceType


class ContradictionWarning(AboutEvidence):
    event_type, icon = "confidence_contradiction_warning", "warning"
    wording = "raised confidence on contradicting evidence"

    old_confidence: float
    new_confidence: float
    warning: str

    def remark(self) -> str | None:
        return self.warning


class Revised(Payload):
    event_type, icon, wording = "revised", "revised", "revised it into"

    new_hypothesis_id: UUID
    rationale: str

    def remark(self) -> str | None:
        return self.rationale

    def named_hypothesis(self) -> UUID | None:
        return self.new_hypothesis_id


class Voided(WithReason):
    event_type, icon, wording = "voided", "warning", "voided the conclusion"

    verdict: Status


class LinkChanged(Payload):
    """Each end of the link gets one."""

    icon = "link"

    relationship_id: UUID
    related_hypothesis_id: UUID
    relationship_type: RelationshipType
    is_source: bool
    metadata: dict[str, Any] | None

    def describe(self) -> str:
        nouns = TARGET_NOUNS if self.is_source else SOURCE_NOUNS
        return f"{self.wording} the {nouns[self.relationship_type]}"

    def named_hypothesis(self) -> UUID | None:
        return self.related_hypothesis_id


class RelationshipCreated(LinkChanged):
    event_type, wording = "relationship_created", "linked"


class RelationshipRemoved(LinkChanged):
    event_type, wording = "relationship_removed", "unlinked"
