"""Moving a hypothesis along its lifecycle. Every conclusion passes through `conclude`."""

from collections.abc import Collection
from typing import Any

from tracker.actions.confidence import fix_opening_forecast, state_confidence, stated_confidence
from tracker.actions.journal import Journal
from tracker.actions.signals import current_links, has_rival, signal_status
from tracker.method import gate, hints, lifecycle
from tracker.method.confidence import rounded
from tracker.method.errors import Conflict
from tracker.method.events.hypotheses import StatusChanged
from tracker.method.lifecycle import BEFORE_TESTING, Status
from tracker.method.review import Concluder
from tracker.method.wording import quoted
from tracker.models import Hypothesis
from tracker.queries.gate import gate_facts
from tracker.queries.relationships import neighbourhood


def set_status(
    journal: Journal,
    hypothesis: Hypothesis,
    new: str,
    reason: str | None = None,
    frozen_gate: dict[str, Any] | None = None,
) -> None:
    old, hypothesis.status = hypothesis.status, str(new)
    step = StatusChanged(old_status=old, new_status=new, gate=frozen_gate, reason=reason)
    journal.record(step, hypothesis)
    signal_status(journal, hypothesis, old, new)


def step_forward(
    journal: Journal,
    hypothesis: Hypothesis,
    new: str,
    reason: str | None = None,
    *,
    through_board: bool = False,
) -> None:
    """From draft to active, or from active to testing."""
    lifecycle.check_move(hypothesis.status, new)
    criteria = hypothesis.falsification_criteria
    if new == Status.TESTING:
        if not through_board:
            gate.check_may_start_testing(journal.workspace.gate_mode, criteria)
        fix_opening_forecast(hypothesis)
        hypothesis.testing_started_at = journal.now
        hypothesis.had_criteria_at_start = bool(criteria)
        hypothesis.deadline_at_start = hypothesis.deadline
    set_status(journal, hypothesis, new, reason)
    if not through_board:
        journal.warnings += hints.no_criteria(criteria)
        journal.warnings += hints.no_rival(has_rival(current_links(journal, hypothesis)))


def reach_testing(journal: Journal, hypothesis: Hypothesis, *, through_board: bool = False) -> None:
    """Take whichever of the steps to testing are still ahead, each one logged."""
    lifecycle.check_not_archived(hypothesis.is_archived)
    lifecycle.check_open(hypothesis.status)
    while hypothesis.status in BEFORE_TESTING:
        step_forward(
            journal,
            hypothesis,
            lifecycle.NEXT_STEPS[hypothesis.status][0],
            through_board=through_board,
        )


def gate_now(
    journal: Journal,
    hypothesis: Hypothesis,
    verdict: str,
    confidence: float | None = None,
    by: Concluder | None = None,
) -> gate.Gate:
    """The gate under this action's lock, with everything the action has done so far."""
    facts = gate_facts([neighbourhood(hypothesis)], journal.now, by)[hypothesis.id]
    return gate.evaluate_conclusion(facts, verdict, confidence)


def conclude(
    journal: Journal,
    hypothesis: Hypothesis,
    verdict: str,
    *,
    confidence: float | None = None,
    reason: str | None = None,
    acknowledged: Collection[str] | None = (),
    follows: bool = False,
) -> None:
    """`acknowledged` holds the codes of the cautions that were read. None stands for all.

    A conclusion that `follows` from another verdict needs no approval beyond that one's.
    """
    lifecycle.check_move(hypothesis.status, verdict)
    actor = journal.actor
    by = None if follows else actor.as_concluder
    result = gate_now(journal, hypothesis, verdict, confidence, by)
    refusals = actor.policy.refusals(result, verdict, journal.workspace.gate_mode)
    gate.check_earned(refusals, verdict, for_person=actor.is_person)
    unseen = [
        caution
        for caution in result.cautions
        if acknowledged is not None and caution.code not in acknowledged
    ]
    if unseen and not actor.policy.may_skip_cautions:
        listed = " ".join(caution.message for caution in unseen)
        raise Conflict(f"Acknowledge each caution before concluding. {listed}")
    journal.warnings += result.obstacles(verdict) + unseen
    result.passed = not result.missing_for(verdict)

    hypothesis.last_forecast = stated_confidence(hypothesis)
    if confidence is not None:
        state_confidence(journal, hypothesis, confidence, reason, concluding=True)
    hypothesis.verdict = str(verdict)
    hypothesis.concluded_at = journal.now
    hypothesis.concluded_by = journal.actor.name
    hypothesis.passed_gate = None if verdict == Status.INCONCLUSIVE else result.passed
    hypothesis.frozen_gate = result.model_dump(mode="json")
    set_status(journal, hypothesis, verdict, reason, hypothesis.frozen_gate)


def conclude_null_rival(journal: Journal, null: Hypothesis, claim: Hypothesis) -> None:
    """The other way from `claim`, which has just been concluded."""
    assert claim.verdict
    if not null.is_open:
        raise Conflict(f"Its null rival is already {null.shown_status}, so conclude it alone.")
    reach_testing(journal, null, through_board=True)
    unearned = journal.actor.policy.unearned(
        gate_now(journal, null, Status.SUPPORTED), Status.SUPPORTED
    )
    verdict = gate.verdict_on_null(claim.verdict, unearned)
    conclude(
        journal,
        null,
        verdict,
        confidence=rounded(1 - claim.confidence),
        reason=f"{quoted(claim.statement)} was concluded as {claim.verdict}",
        acknowledged=None,
        follows=True,
    )
