"""Adding evidence and retracting it."""

from datetime import timedelta
from typing import Any

from django.db.models import F

from tracker.access.actor import Actor
from tracker.actions.confidence import fix_opening_forecast, move_confidence, state_confidence
from tracker.actions.edits import input_values
from tracker.actions.inputs import NewEvidence, Retraction
from tracker.actions.journal import Journal, Written
from tracker.actions.reviews.ending import answer_asks, outdate_approvals
from tracker.actions.signals import (
    current_links,
    has_rival,
    signal_evidence,
    signal_retraction,
)
from tracker.actions.status import reach_testing
from tracker.actions.writing import writing
from tracker.method import hints, lifecycle
from tracker.method.confidence import DEFAULT_STRENGTH, EvidenceType, UpdateMethod
from tracker.method.errors import Conflict
from tracker.method.events import hypotheses as events
from tracker.method.measurements import overstated
from tracker.method.review import Stage
from tracker.method.times import as_instant
from tracker.models import Evidence, Hypothesis
from tracker.queries.lookup import Id, find
from tracker.queries.plans import Plan

# How many recent steps down a stated step up is compared with.
_STEPS_COMPARED = 20
# How far ahead of the server's clock a caller's may run.
_CLOCK_SLACK = timedelta(minutes=5)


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
    down = [hints.StepSize(*step) for step in steps[:_STEPS_COMPARED] if step[0] >= 0]
    return hints.lopsided_step(hints.StepSize(rise, evidence.strength), down)


def store_evidence(
    journal: Journal, hypothesis: Hypothesis, after: float, **values: Any
) -> Evidence:
    """Writes the row, moves confidence to `after` and tells the neighbours."""
    evidence = Evidence(
        **{"strength": DEFAULT_STRENGTH, **values},
        **journal.stamp,
        hypothesis=hypothesis,
        number=hypothesis.evidence_total + 1,
        criteria_on_record=bool(hypothesis.falsification_criteria),
        confidence_before=hypothesis.confidence,
        confidence_after=after,
    )
    # Read first, so that the hypothesis is saved once, with all its changes.
    current_links(journal, hypothesis)
    fix_opening_forecast(hypothesis)
    journal.rows.add(evidence)
    added = events.EvidenceAdded(evidence_id=evidence.id, evidence_type=evidence.evidence_type)
    journal.record(added, hypothesis)
    reason = f"{evidence.evidence_type} evidence"
    if evidence.update_method == UpdateMethod.STATED:
        state_confidence(journal, hypothesis, after, reason, evidence_id=evidence.id)
    else:
        move_confidence(journal, hypothesis, after, reason, evidence_id=evidence.id)
    signal_evidence(journal, hypothesis, evidence)
    outdate_approvals(journal, hypothesis, Stage.CONCLUSION)
    answer_asks(journal, hypothesis, evidence.content)
    return evidence


def attach_evidence(journal: Journal, hypothesis: Hypothesis, new: NewEvidence) -> Evidence:
    lifecycle.check_not_archived(hypothesis.is_archived)
    lifecycle.check_open(hypothesis.status)
    observed_at = new.observed_at and as_instant(new.observed_at, journal.workspace.zone)
    if observed_at and observed_at > journal.now + _CLOCK_SLACK:
        message = "This time is still ahead. Give the time when it was observed."
        journal.flag_slip("observed_at", hints.Notice(code="observed_in_future", message=message))
    before = hypothesis.confidence
    after, method = new.applied_to(before)
    evidence = store_evidence(
        journal,
        hypothesis,
        after,
        **input_values(new, NewEvidence, but={"confidence", "auto_update"})
        | {
            "observed_at": observed_at,
            "measurement": new.measurement and new.measurement.model_dump(),
        },
        update_method=method,
    )
    if new.measurement:
        levels = hypothesis.significance_level, Plan(hypothesis).planned_level
        journal.warnings += overstated(new.evidence_type, new.measurement, *levels)
    for warning in hints.rise_on_contradiction(new.evidence_type, before, after):
        journal.warnings.append(warning)
        warned = events.ContradictionWarning(
            old_confidence=before,
            new_confidence=after,
            evidence_id=evidence.id,
            warning=warning.message,
        )
        journal.record(warned, hypothesis)
    journal.warnings += hints.fall_on_support(new.evidence_type, before, after)
    journal.warnings += hints.near_certain(after, hypothesis.searched)
    if new.evidence_type == EvidenceType.SUPPORTING:
        journal.warnings += _lopsided(hypothesis, evidence)
        journal.warnings += hints.no_criteria(hypothesis.falsification_criteria)
        journal.warnings += hints.no_rival(has_rival(current_links(journal, hypothesis)))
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
    journal.rows.hold(evidence)
    evidence.retracted_at = journal.now
    evidence.retracted_by = journal.actor.name
    evidence.retraction_reason = reason
    retracted = events.EvidenceRetracted(
        evidence_id=evidence.id, evidence_type=evidence.evidence_type, reason=reason
    )
    journal.record(retracted, hypothesis)
    signal_retraction(journal, hypothesis, evidence)
    outdate_approvals(journal, hypothesis, Stage.CONCLUSION)


def retract_evidence(
    actor: Actor, hypothesis_id: Id, evidence_id: Id, retraction: Retraction
) -> Written[Evidence]:
    with writing(actor) as journal:
        hypothesis = journal.lock(hypothesis_id)
        evidence = find(hypothesis.evidence.all(), evidence_id, "evidence")
        lifecycle.check_not_archived(hypothesis.is_archived)
        if evidence.retracted_at:
            raise Conflict("This evidence is already retracted.")
        if evidence.board_check_id:
            raise Conflict(
                "This is a check's result, which other explanations share. Retract it on the board."
            )
        withdraw_evidence(journal, hypothesis, evidence, retraction.reason)
        if retraction.confidence is not None:
            lifecycle.check_edit(hypothesis.status, ["confidence"], has_outcome=True)
            state_confidence(journal, hypothesis, retraction.confidence, retraction.reason)
        return journal.written(evidence)
