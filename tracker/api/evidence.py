from typing import Any

from ninja import Query

from tracker.actions import evidence as actions
from tracker.actions import inputs
from tracker.api.routing import By, ListOf, MaybeBy, Request, Routes, Warned
from tracker.method.confidence import EvidenceType
from tracker.queries import hypotheses, shapes
from tracker.queries.lookup import LongPaging, page_of

routes = Routes("Evidence")


class AddEvidence(inputs.NewEvidence, By): ...


class RetractEvidence(inputs.Retraction, MaybeBy): ...


class EvidenceQuery(LongPaging):
    evidence_type: EvidenceType | None = None


class WrittenEvidence(Warned, shapes.Evidence):
    hypothesis: shapes.Hypothesis


@routes.post("/hypotheses/{id}/evidence", WrittenEvidence)
def add_evidence(request: Request, id: str, body: AddEvidence) -> Any:
    """Move confidence with at most one of `confidence`, `auto_update` and `likelihood_ratio`."""
    return actions.add_evidence(request.auth.named(body.created_by), id, body)


@routes.get("/hypotheses/{id}/evidence", ListOf[shapes.Evidence])
def list_evidence(request: Request, id: str, query: Query[EvidenceQuery]) -> Any:
    """Newest first, retracted items included."""
    hypothesis = hypotheses.get_hypothesis(request.auth.workspace, id)
    return page_of(hypotheses.list_evidence(hypothesis, query.evidence_type), query)


@routes.post("/hypotheses/{id}/evidence/{evidence_id}/retract", WrittenEvidence, status=200)
def retract_evidence(request: Request, id: str, evidence_id: str, body: RetractEvidence) -> Any:
    """It stays visible and stops counting. Confidence changes only if you state a new one."""
    return actions.retract_evidence(request.auth.named(body.created_by), id, evidence_id, body)
