"""Adding evidence and retracting it."""

from django.db.models import F

from tracker.access.actor import Actor
from tracker.actions.confidence import fix_opening_forecast, move_confidence, state_confidence
from tracker.actions.inputs import NewEvidence, Retraction
from tracker.actions.journal import Journal, Written, writing
from tracker.actions.signals import current_links, has_rival, send_signals
from tracker.actions.status import reach_testing
from tracker.method import hints, lifecycle
from tracker.method.confidence import EvidenceType, UpdateMethod
from tracker.method.errors import Conflict
from tracker.method.events import EventType
from tracker.method.times import as_instant
from tracker.models import Evidence, Hypothesis
from tracker.queries.lookup import Id, find

# How many recent steps down a stated step up is compared with.
_STEPS_COMPARED = 20


def count_evidence(hypothesis: Hypothesis, evidence: Evidence, change: int) -> None:
    counter = f"{evidence.evidence_type}_count"
    setattr(hypothesis, counter, getattr(hypothesis, counter) + change)
    hypothesis.criteria_test_count += change * evidence.tests_criteria


def _lopsided(hypothesis: Hypothesis, evidence: Evidence) -> list[hints.Notice]:
    rise = evidence.confidence_after - evidence.confidence_before
    stated = evidence.update_method == UpdateMethod.STATED
    if not (stated and rise > 0 and hypothesis.contradicting_count):
        return []
    against = hypothesis.evidence.filter(
        evidence_type=EvidenceType.CONTRADICTING, retracted_at=None, update_method__isnull=False
    )
    steps = against.order_by("-number").values_list(
        F("confidence_before") - F("confidence_after"), "strength"
    )
    down = [hints.Step(*step) for step in steps[:_STEPS_COMPARED] if step[0] >= 0]
    return hints.lopsided_step(hints.Step(rise, evidence.strength), down)


def attach_evidence(journal: Journal, hypothesis: Hypothesis, new: NewEvidence) -> Evidence:
    lifecycle.check_not_archived(hypothesis.is_archived)
    lifecycle.check_open(hypothesis.status)
    before = hypothesis.confidence
    after, method = new.applied_to(before)
    evidence = Evidence.objects.create(
        **journal.stamp,
        hypothesis=hypothesis,
        number=hypothesis.evidence_total + 1,
        content=new.content,
        evidence_type=new.evidence_type.value,
        strength=new.strength,
        source=new.source,
        observed_at=as_instant(new.observed_at, journal.workspace.zone)
        if new.observed_at
        else None,
        tests_criteria=new.tests_criteria,
        criteria_on_record=bool(hypothesis.falsification_criteria),
        confidence_before=before,
        confidence_after=after,
        update_method=method,
        likelihood_ratio=new.likelihood_ratio,
    )
    fix_opening_forecast(hypothesis)
    count_evidence(hypothesis, evidence, +1)
    news = {"evidence_id": evidence.id, "evidence_type": evidence.evidence_type}
    journal.record(EventType.EVIDENCE_ADDED, hypothesis, **news)
    update = state_confidence if method == UpdateMethod.STATED else move_confidence
    update(journal, hypothesis, after, f"{new.evidence_type} evidence", evidence_id=evidence.id)
    links = current_links(hypothesis)
    send_signals(journal, hypothesis, links, "on_evidence", **news)

    for warning in hints.rise_on_contradiction(new.evidence_type, before, after):
        journal.warnings.append(warning)
        journal.record(
            EventType.CONTRADICTION_WARNING,
            hypothesis,
            old_confidence=before,
            new_confidence=after,
            evidence_id=evidence.id,
            warning=warning.message,
        )
    journal.warnings += hints.near_certain(after, hypothesis.searched)
    if new.evidence_type == EvidenceType.SUPPORTING:
        journal.warnings += _lopsided(hypothesis, evidence)
        journal.warnings += hints.no_criteria(hypothesis.falsification_criteria)
        journal.warnings += hints.no_rival(has_rival(links))
    return evidence


def add_evidence(
    actor: Actor, hypothesis_id: Id, new: NewEvidence, *, starts_testing: bool = False
) -> Written[Evidence]:
    with writing(actor) as journal:
        hypothesis = journal.lock(hypothesis_id)
        if starts_testing:
            reach_testing(journal, hypothesis)
        return journal.written(attach_evidence(journal, hypothesis, new))


def withdraw_evidence(
    journal: Journal, hypothesis: Hypothesis, evidence: Evidence, reason: str
) -> None:
    evidence.retracted_at = journal.now
    evidence.retracted_by = journal.actor.name
    evidence.retraction_reason = reason
    evidence.save(update_fields=["retracted_at", "retracted_by", "retraction_reason"])
    count_evidence(hypothesis, evidence, -1)
    hypothesis.retracted_count += 1
    if hypothesis.verdict or evidence.confidence_after != evidence.confidence_before:
        hypothesis.leans_on_retracted = True
    journal.record(
        EventType.EVIDENCE_RETRACTED,
        hypothesis,
        evidence_id=evidence.id,
        evidence_type=evidence.evidence_type,
        reason=reason,
    )


def retract_evidence(
    actor: Actor, hypothesis_id: Id, evidence_id: Id, retraction: Retraction
) -> Written[Evidence]:
    with writing(actor) as journal:
        hypothesis = journal.lock(hypothesis_id)
        evidence = find(hypothesis.evidence.all(), evidence_id, "evidence")
        lifecycle.check_not_archived(hypothesis.is_archived)
        if evidence.retracted_at:
            raise Conflict("This evidence is already retracted.")
        withdraw_evidence(journal, hypothesis, evidence, retraction.reason)
        if retraction.confidence is not None:
            lifecycle.check_edit(hypothesis.status, ["confidence"], has_outcome=True)
            state_confidence(journal, hypothesis, retraction.confidence, retraction.reason)
        return journal.written(evidence)
