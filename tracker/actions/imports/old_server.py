"""Storing what hypothesis-tracker-mcp recorded: copied, since its steps may not chain."""

from collections import Counter
from collections.abc import Iterable
from datetime import datetime
from typing import Annotated, Literal

from django.db.models import QuerySet
from pydantic import AfterValidator, AwareDatetime, BaseModel, Field

from tracker.access.actor import Actor
from tracker.actions.confidence import apply_step, fix_opening_forecast
from tracker.actions.hypotheses import edit_fields
from tracker.actions.journal import Journal
from tracker.actions.writing import writing
from tracker.method import fields
from tracker.method.confidence import EvidenceType, UpdateMethod
from tracker.method.events import hypotheses as events
from tracker.method.lifecycle import Status
from tracker.method.roles import Power
from tracker.method.times import parse_moment
from tracker.models import Evidence, Hypothesis, Import, ImportedItem, Workspace
from tracker.models.base import new_id
from tracker.models.hypothesis import OLD_ID_PREFIX
from tracker.models.locking import current_action_id
from tracker.queries.events import confidence_changes
from tracker.queries.hypotheses import hypotheses_in

OldId = Annotated[str, Field(min_length=1, max_length=200)]
Time = Annotated[AwareDatetime, AfterValidator(parse_moment)]
_VERDICTS = {"confirmed": Status.SUPPORTED, "rejected": Status.REFUTED}


class OldEvidence(BaseModel):
    id: OldId
    hypothesis_id: str
    type: EvidenceType
    description: str
    weight: fields.Probability
    source: str | None
    confidence_before: fields.Probability
    confidence_after: fields.Probability
    created_at: Time


class OldStep(BaseModel):
    id: OldId
    hypothesis_id: str
    confidence: fields.Probability
    reason: str
    created_at: Time


class OldHypothesis(BaseModel):
    id: OldId
    title: str
    description: str
    confidence: fields.Probability
    status: Literal["active", "confirmed", "rejected"]
    tags: list[str]
    context: str | None
    created_at: Time
    updated_at: Time
    resolved_at: Time | None
    final_evidence: str | None
    timeline: list[OldEvidence | OldStep] = []

    @property
    def opening(self) -> float:
        if not self.timeline:
            return self.confidence
        first = self.timeline[0]
        return first.confidence if isinstance(first, OldStep) else first.confidence_before


def _insert(journal: Journal, old: OldHypothesis, imported_at: datetime) -> Hypothesis:
    journal.now = old.created_at
    hypothesis_id = new_id()
    copied = {
        "statement": old.title,
        "description": old.description,
        "context": old.context,
        "tags": old.tags,
    }
    opening = {"status": Status.ACTIVE.value, "confidence": old.opening, "confidence_stated": True}
    hypothesis = Hypothesis(
        **journal.stamp,
        **copied,
        **opening,
        id=hypothesis_id,
        lineage=hypothesis_id,
        initial_confidence=old.opening,
        updated_at=old.updated_at,
        imported_at=imported_at,
        import_id=OLD_ID_PREFIX + old.id,
    )
    created = events.Created.model_validate({**copied, **opening, "imported": True})
    journal.record(created, journal.rows.add(hypothesis))
    return hypothesis


def _move(journal: Journal, hypothesis: Hypothesis, status: Status) -> None:
    step = events.StatusChanged(old_status=hypothesis.status, new_status=status, imported=True)
    journal.record(step, hypothesis)
    hypothesis.status = status.value


def _begin_testing(journal: Journal, hypothesis: Hypothesis) -> None:
    if hypothesis.status == Status.ACTIVE:
        fix_opening_forecast(hypothesis)
        hypothesis.testing_started_at = journal.now
        _move(journal, hypothesis, Status.TESTING)


def _copy_evidence(journal: Journal, hypothesis: Hypothesis, old: OldEvidence) -> Evidence:
    _begin_testing(journal, hypothesis)
    evidence = Evidence(
        **journal.stamp,
        hypothesis=hypothesis,
        number=hypothesis.evidence_total + 1,
        content=old.description,
        evidence_type=old.type.value,
        strength=old.weight,
        source=old.source,
        confidence_before=old.confidence_before,
        confidence_after=old.confidence_after,
        update_method=UpdateMethod.WEIGHTED,
        import_id=OLD_ID_PREFIX + old.id,
    )
    journal.rows.add(evidence)
    added = events.EvidenceAdded(evidence_id=evidence.id, evidence_type=old.type, imported=True)
    journal.record(added, hypothesis)
    return evidence


def _copy_verdict(journal: Journal, hypothesis: Hypothesis, old: OldHypothesis) -> None:
    journal.now = old.resolved_at or old.updated_at
    _begin_testing(journal, hypothesis)
    if old.final_evidence is not None:
        hypothesis.outcome = {"text": old.final_evidence}
    hypothesis.last_forecast = hypothesis.confidence
    hypothesis.verdict = _VERDICTS[old.status].value
    hypothesis.concluded_at, hypothesis.concluded_by = journal.now, journal.actor.name
    _move(journal, hypothesis, _VERDICTS[old.status])


def _copy_timeline(
    journal: Journal,
    hypothesis: Hypothesis,
    old: OldHypothesis,
    entries: list[OldEvidence | OldStep],
) -> None:
    unpaired: list[Evidence] = []
    for entry in entries:
        is_concluding = isinstance(entry, OldStep) and entry.reason.startswith(
            "Hypothesis resolved"
        )
        if is_concluding and old.status in _VERDICTS and not hypothesis.verdict:
            _copy_verdict(journal, hypothesis, old)
        journal.now = entry.created_at
        if isinstance(entry, OldEvidence):
            unpaired.append(_copy_evidence(journal, hypothesis, entry))
            continue
        is_paired = bool(unpaired) and entry.reason.startswith("Evidence added")
        step = events.ConfidenceChanged(
            old_confidence=hypothesis.confidence,
            new_confidence=entry.confidence,
            reason=entry.reason,
            evidence_id=unpaired.pop(0).id if is_paired else None,
            concluding=bool(hypothesis.verdict) and not is_paired,
            import_id=entry.id,
        )
        apply_step(journal, hypothesis, step)
    if old.status in _VERDICTS and not hypothesis.verdict:
        _copy_verdict(journal, hypothesis, old)


def _not_here_yet(hypothesis: Hypothesis, old: OldHypothesis) -> list[OldEvidence | OldStep]:
    known = {step.import_id for step in confidence_changes(hypothesis)}
    findings = set(hypothesis.evidence.values_list("import_id", flat=True))
    return [e for e in old.timeline if e.id not in known and OLD_ID_PREFIX + e.id not in findings]


def _merge(
    journal: Journal,
    hypothesis: Hypothesis,
    old: OldHypothesis,
    entries: list[OldEvidence | OldStep],
) -> None:
    """Where both sides have changed since the last import, the later change stands."""
    file_is_later = old.updated_at >= hypothesis.updated_at
    confidence = old.confidence if file_is_later else hypothesis.confidence
    changed_at = journal.now = max(old.updated_at, hypothesis.updated_at)
    if file_is_later:
        edit_fields(journal, hypothesis, {"description": old.description, "tags": old.tags})
    _copy_timeline(journal, hypothesis, old, entries)
    journal.now = changed_at
    if hypothesis.confidence != confidence:
        step = events.ConfidenceChanged(
            old_confidence=hypothesis.confidence,
            new_confidence=confidence,
            reason="the latest value",
            imported=True,
        )
        apply_step(journal, hypothesis, step)
    # Saved now, while the journal's time is still that of this row.
    journal.rows.save()


def _plan(
    here: Iterable[Hypothesis], batch: list[OldHypothesis], notes: list[str]
) -> list[tuple[OldHypothesis, Hypothesis | None, list[OldEvidence | OldStep]]]:
    """Each row of the file that can still be taken in, its row here, and what that one lacks."""
    existing = {row.import_id: row for row in here}
    plan = []
    for old in batch:
        hypothesis = existing.get(OLD_ID_PREFIX + old.id)
        entries = _not_here_yet(hypothesis, old) if hypothesis else old.timeline
        if hypothesis is None or hypothesis.is_open:
            plan.append((old, hypothesis, entries))
        elif entries:
            notes.append(f"{old.id} is closed here, so its newer rows were left out.")
    return plan


def _imported_before(workspace: Workspace, batch: list[OldHypothesis]) -> QuerySet[Hypothesis]:
    return hypotheses_in(workspace).filter(import_id__in=[OLD_ID_PREFIX + old.id for old in batch])


def count_new(
    workspace: Workspace | None, batch: list[OldHypothesis], notes: list[str]
) -> Counter[str]:
    added: Counter[str] = Counter()
    for _, hypothesis, entries in _plan(
        _imported_before(workspace, batch) if workspace else (), batch, notes
    ):
        added["hypotheses"] += hypothesis is None
        added["pieces of evidence"] += sum(isinstance(entry, OldEvidence) for entry in entries)
        added["confidence steps"] += sum(isinstance(entry, OldStep) for entry in entries)
    return added


def store_old_hypotheses(
    actor: Actor, run: Import, batch: list[OldHypothesis], notes: list[str]
) -> Counter[str]:
    """Adds whatever of `batch` is new, and counts it."""
    with writing(actor, Power.ADMINISTER) as journal:
        journal.is_news = False
        journal.lock_workspace()
        started = journal.now
        here = journal.lock_all(
            _imported_before(actor.workspace, batch).values_list("id", flat=True)
        )
        added = count_new(actor.workspace, batch, notes)
        for old, hypothesis, entries in _plan(here, batch, []):
            if not hypothesis:
                hypothesis = _insert(journal, old, started)
                item = ImportedItem(run=run, hypothesis=hypothesis, action_id=current_action_id())
                journal.rows.add(item)
            _merge(journal, hypothesis, old, entries)
        return added
