"""Our record in the words and shapes of hypothesis-tracker-mcp 1.0.1."""

from contextlib import suppress
from datetime import UTC, datetime
from typing import Annotated, Any, Self
from uuid import UUID

from django.db.models import Q
from pydantic import AfterValidator, BaseModel, ConfigDict, Field

from tracker.method import fields
from tracker.method.errors import NotFound
from tracker.method.events.hypotheses import (
    ConfidenceChanged,
    Created,
    EvidenceAdded,
    StatusChanged,
)
from tracker.method.lifecycle import OPEN, VERDICTS, Status
from tracker.models import Event, Evidence, Hypothesis, Workspace
from tracker.models.hypothesis import OLD_ID_PREFIX
from tracker.queries.events import timeline
from tracker.queries.hypotheses import hypotheses_in

OLD_STATUS: dict[str, str] = {
    **dict.fromkeys(OPEN, "active"),
    Status.SUPPORTED: "confirmed",
    Status.REFUTED: "rejected",
}

PublicId = Annotated[str, Field(max_length=255), AfterValidator(fields.storable)]


def public_id(row: Hypothesis | Evidence) -> str:
    """An imported row keeps its old id at this door."""
    is_old = row.import_id and row.import_id.startswith(OLD_ID_PREFIX)
    return str(row.import_id).removeprefix(OLD_ID_PREFIX) if is_old else str(row.id)


def known_as(public: str) -> Q:
    match = Q(import_id=OLD_ID_PREFIX + public)
    with suppress(ValueError):
        match |= Q(id=UUID(public))
    return match


def find_hypothesis(workspace: Workspace, public: str) -> Hypothesis:
    for hypothesis in hypotheses_in(workspace).filter(known_as(public)):
        return hypothesis
    raise NotFound(f"Hypothesis not found: {public}. Call hypothesis_list to get its id.")


def stamp(moment: datetime) -> str:
    return moment.astimezone(UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")


class Result(BaseModel):
    model_config = ConfigDict(defer_build=True)


class H(Result):
    id: str
    title: str
    description: str
    confidence: float
    status: str
    tags: list[str]
    context: str | None = None
    created_at: str
    updated_at: str
    resolved_at: str | None = None
    resolution: str | None = None
    final_evidence: str | None = None
    # Left out unless it is set, so that the old server's answers stay exactly as they were.
    distrust: str | None = Field(None, exclude_if=lambda value: value is None)

    @classmethod
    def of(cls, row: Hypothesis, **more: Any) -> Self:
        return cls(
            id=public_id(row),
            title=row.statement,
            description=row.description or "",
            confidence=row.confidence,
            status=OLD_STATUS.get(row.shown_status, row.shown_status),
            tags=row.tags,
            context=row.context,
            created_at=stamp(row.created_at),
            updated_at=stamp(row.updated_at),
            resolved_at=stamp(row.concluded_at) if row.concluded_at else None,
            resolution=row.verdict and OLD_STATUS.get(row.verdict, row.verdict),
            final_evidence=row.finding if row.verdict else None,
            distrust=row.distrust,
            **more,
        )


class CountedH(H):
    evidence_count: int
    supporting_count: int
    contradicting_count: int

    @classmethod
    def counted(cls, row: Hypothesis) -> Self:
        return cls.of(
            row,
            evidence_count=row.standing_evidence,
            supporting_count=row.supporting_count,
            contradicting_count=row.contradicting_count,
        )


class E(Result):
    id: str
    hypothesis_id: str
    type: str
    description: str
    weight: float
    source: str | None = None
    confidence_before: float
    confidence_after: float
    created_at: str

    @classmethod
    def of(cls, row: Evidence) -> Self:
        return cls(
            id=public_id(row),
            hypothesis_id=public_id(row.hypothesis),
            type=row.evidence_type,
            description=row.content,
            weight=row.strength,
            source=row.source,
            confidence_before=row.confidence_before,
            confidence_after=row.confidence_after,
            created_at=stamp(row.created_at),
        )


def _step(event: Event, evidence: Evidence | None, current: float) -> tuple[float, str] | None:
    """The confidence row that the old server would have written for this event, if any."""
    match event.payload:
        case ConfidenceChanged(import_id=str()) as change:
            return change.new_confidence, change.reason or ""
        case payload if payload.is_imported():
            return None
        case Created() as created:
            return created.confidence, "Initial confidence set at creation"
        case EvidenceAdded() if evidence:
            weight = repr(evidence.strength).removesuffix(".0")
            reason = f"Evidence added: {evidence.evidence_type} (weight: {weight})"
            return evidence.confidence_after, reason
        case ConfidenceChanged(evidence_id=None, concluding=False) as change:
            return change.new_confidence, change.reason or "Manual confidence update"
        case StatusChanged(new_status=verdict) if verdict in VERDICTS:
            return current, f"Hypothesis resolved: {OLD_STATUS.get(verdict, verdict)}"
    return None


def history(hypothesis: Hypothesis) -> list[dict[str, Any]]:
    events = list(timeline(hypothesis))
    findings: dict[UUID | None, Evidence] = {row.id: row for row in hypothesis.evidence.all()}
    rows: list[dict[str, Any]] = []
    current = hypothesis.initial_confidence
    for event in events:
        payload, row_id = event.payload, str(event.id)
        evidence = findings.get(payload.named_evidence())
        if isinstance(payload, ConfidenceChanged):
            current, row_id = payload.new_confidence, payload.import_id or row_id
        if evidence and isinstance(payload, EvidenceAdded):
            retracted = {"retracted": True} if evidence.retracted_at else {}
            rows.append(
                {**E.of(evidence).model_dump(), **retracted, "event_type": "evidence_added"}
            )
        if step := _step(event, evidence, current):
            rows.append(
                {
                    "id": row_id,
                    "hypothesis_id": public_id(hypothesis),
                    "confidence": step[0],
                    "reason": step[1],
                    "created_at": stamp(event.created_at),
                    "event_type": "confidence_changed",
                }
            )
    return sorted(rows, key=lambda row: row["created_at"])


def find_evidence(hypothesis: Hypothesis, evidence_id: str) -> Evidence:
    if found := hypothesis.evidence.filter(known_as(evidence_id)).first():
        return found
    raise NotFound("This hypothesis has no such evidence. hypothesis_history lists its ids.")
