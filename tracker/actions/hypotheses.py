"""Recording a hypothesis, changing it, archiving it and voiding its conclusion."""

from collections.abc import Collection
from typing import Any

from tracker.access.actor import Actor
from tracker.actions import status
from tracker.actions.confidence import state_confidence
from tracker.actions.edits import assign, check_version
from tracker.actions.inputs import (
    HypothesisChanges,
    HypothesisFields,
    NewHypothesis,
    Reason,
)
from tracker.actions.investigations.repeats import check_not_repeated
from tracker.actions.journal import Journal, Written
from tracker.actions.reviews.ending import outdate_approvals
from tracker.actions.signals import signal_voiding
from tracker.actions.writing import writing
from tracker.method import hints, lifecycle
from tracker.method.confidence import UNSTATED, percent
from tracker.method.errors import Conflict, InvalidField
from tracker.method.events import hypotheses as events
from tracker.method.events.forecasts import ForecastRequested
from tracker.method.forecasts import why_not_blind
from tracker.method.lifecycle import ARCHIVED, VERDICTS
from tracker.method.review import Stage
from tracker.method.roles import Power
from tracker.method.times import as_deadline
from tracker.method.wording import listed
from tracker.models import Explanation, Hypothesis
from tracker.models.base import new_id
from tracker.queries.forecasts import outdated_forecasters
from tracker.queries.hypotheses import get_hypothesis
from tracker.queries.lookup import Id
from tracker.queries.relationships import neighbourhood

_WRITABLE = ("statement", *HypothesisFields.model_fields)


def _given_values(journal: Journal, given: NewHypothesis | HypothesisChanges) -> dict[str, Any]:
    values = {name: getattr(given, name) for name in _WRITABLE if name in given.model_fields_set}
    if given.deadline:
        values["deadline"] = as_deadline(given.deadline, journal.workspace.zone)
    if "tags" in values:
        values["tags"] = given.tags or []
    return values


def insert_hypothesis(
    journal: Journal, new: NewHypothesis, *, unstated: float = UNSTATED, **inherited: Any
) -> Hypothesis:
    confidence = unstated if new.confidence is None else new.confidence
    hypothesis_id = new_id()
    hypothesis = Hypothesis(
        **{"lineage": hypothesis_id, **inherited, **_given_values(journal, new)},
        **journal.stamp,
        id=hypothesis_id,
        status=new.status,
        confidence=confidence,
        initial_confidence=confidence,
        confidence_stated=new.confidence is not None,
        updated_at=journal.now,
    )
    journal.rows.add(hypothesis)
    opening = (*_WRITABLE, "status", "confidence", "confidence_stated", "parent_id")
    created = events.Created(**{name: getattr(hypothesis, name) for name in opening})
    journal.record(created, hypothesis)
    journal.warnings += hints.compound_statement(hypothesis.statement)
    journal.warnings += hints.no_criteria(hypothesis.falsification_criteria)
    journal.warnings += hints.near_certain(confidence, hypothesis.searched)
    return hypothesis


def create_hypothesis(actor: Actor, new: NewHypothesis) -> Written[Hypothesis]:
    with writing(actor) as journal:
        return journal.written(insert_hypothesis(journal, new))


def _ask_forecasters_again(journal: Journal, hypothesis: Hypothesis) -> None:
    """Only they can say whether their number holds for the new words."""
    if names := outdated_forecasters(hypothesis, but=journal.actor.name):
        note = "The statement has changed since your forecast. Give one for it as it reads now."
        journal.record(ForecastRequested(forecasters=names, note=note), hypothesis)
        message = (
            f"The forecasts of {listed(names)} were for the old wording, so they are asked again. "
            "For a different claim, revise the hypothesis instead."
        )
        journal.warnings.append(hints.Notice(code="forecasts_outdated", message=message))


def edit_fields(
    journal: Journal, hypothesis: Hypothesis, values: dict[str, Any], reason: str | None = None
) -> None:
    has_outcome = bool(hypothesis.outcome)
    changes = assign(hypothesis, values)
    if not changes:
        return
    lifecycle.check_not_archived(hypothesis.is_archived)
    lifecycle.check_edit(hypothesis.status, changes, has_outcome=has_outcome)
    if (
        "blind_forecasts" in changes
        and hypothesis.blind_forecasts
        and (why := why_not_blind(hypothesis))
    ):
        raise Conflict(why)
    if "statement" in changes and hypothesis.board_id:
        others = Explanation.objects.filter(investigation=hypothesis.board_id).exclude(
            hypothesis=hypothesis
        )
        check_not_repeated(journal, others.select_related("hypothesis"), hypothesis.statement)
    is_amendment = lifecycle.is_amendment(hypothesis.status, changes)
    replaces = any(changes[name].old for name in changes if name in lifecycle.AMENDABLE)
    if is_amendment and replaces and not (reason or journal.actor.policy.may_skip_reasons):
        raise InvalidField("reason", "Testing has begun, so say why you are amending this.")
    updated = events.Updated(**changes, reason=reason, amendment=is_amendment)
    journal.record(updated, hypothesis)
    if updated.is_rewording:
        _ask_forecasters_again(journal, hypothesis)
    if not changes.keys().isdisjoint(lifecycle.AMENDABLE):
        outdate_approvals(journal, hypothesis, *Stage)
    if "statement" in changes:
        journal.warnings += hints.compound_statement(hypothesis.statement)


def _set_archived(journal: Journal, hypothesis: Hypothesis, archived: bool) -> None:
    if hypothesis.is_archived != archived:
        hypothesis.is_archived = archived
        journal.record(events.Archived() if archived else events.Unarchived(), hypothesis)


def apply_changes(
    journal: Journal,
    hypothesis: Hypothesis,
    changes: HypothesisChanges,
    acknowledged: Collection[str] | None = (),
) -> None:
    """In the order a person would: restore, edit, set confidence, move, archive."""
    check_version(hypothesis.version, changes.expected_version)
    archiving = changes.is_archived or changes.status == ARCHIVED
    if not archiving and (changes.is_archived is False or changes.status == hypothesis.status):
        _set_archived(journal, hypothesis, False)
    edit_fields(journal, hypothesis, _given_values(journal, changes), changes.reason)

    move = None if changes.status in (ARCHIVED, hypothesis.status) else changes.status
    confidence = changes.confidence
    is_echo = changes.confidence_stated is False or not hypothesis.is_open
    if confidence == hypothesis.confidence and is_echo:
        confidence = None
    if move or confidence is not None:
        lifecycle.check_not_archived(hypothesis.is_archived)
        lifecycle.check_open(hypothesis.status)
    if move and move in VERDICTS:
        status.conclude(
            journal,
            hypothesis,
            move,
            confidence=confidence,
            reason=changes.reason,
            acknowledged=acknowledged,
        )
    else:
        if confidence is not None:
            was_read = changes.confidence_stated is not None
            state_confidence(journal, hypothesis, confidence, changes.reason, is_echo=was_read)
            journal.warnings += hints.near_certain(confidence, hypothesis.searched)
        if move:
            status.step_forward(journal, hypothesis, move, changes.reason)
    if archiving:
        _set_archived(journal, hypothesis, True)


def _lock_with_null_rival(journal: Journal, hypothesis_id: Id) -> list[Hypothesis]:
    journal.lock_workspace()
    null = neighbourhood(get_hypothesis(journal.workspace, hypothesis_id)).null_rival
    if null is None:
        raise Conflict(
            "Its null hypothesis is not one of its rivals, so there is none to conclude."
        )
    return journal.lock_all([hypothesis_id, null.id])


def change(
    journal: Journal,
    hypothesis_id: Id,
    changes: HypothesisChanges,
    acknowledged: Collection[str] | None,
) -> Hypothesis:
    if not changes.with_null_rival:
        hypothesis = journal.lock(hypothesis_id)
        apply_changes(journal, hypothesis, changes, acknowledged)
        return hypothesis
    if changes.status not in VERDICTS:
        raise InvalidField("with_null_rival", "This goes with a verdict: give that as status.")
    hypothesis, null = _lock_with_null_rival(journal, hypothesis_id)
    journal.unsignalled |= {hypothesis.id, null.id}
    apply_changes(journal, hypothesis, changes, acknowledged)
    status.conclude_null_rival(journal, null, hypothesis)
    return hypothesis


def update_hypothesis(
    actor: Actor,
    hypothesis_id: Id,
    changes: HypothesisChanges,
    *,
    acknowledged: Collection[str] = (),
) -> Written[Hypothesis]:
    """`acknowledged` holds the codes of the cautions that a person has read."""
    with writing(actor) as journal:
        return journal.written(change(journal, hypothesis_id, changes, acknowledged))


def start_testing(
    actor: Actor, hypothesis_id: Id, changes: HypothesisChanges
) -> Written[Hypothesis]:
    """Put `changes` on record, then take a draft or active hypothesis into testing."""
    with writing(actor) as journal:
        hypothesis = journal.lock(hypothesis_id)
        apply_changes(journal, hypothesis, changes)
        status.reach_testing(journal, hypothesis)
        return journal.written(hypothesis)


def resolve_hypothesis(
    actor: Actor, hypothesis_id: Id, verdict: str, finding: str | None, confidence: float | None
) -> Written[Hypothesis]:
    """Conclude from any open status, keeping `finding` in the outcome."""
    with writing(actor) as journal:
        hypothesis = journal.lock(hypothesis_id)
        status.reach_testing(journal, hypothesis)
        if finding:
            edit_fields(
                journal, hypothesis, {"outcome": {**(hypothesis.outcome or {}), "text": finding}}
            )
        status.conclude(journal, hypothesis, verdict, confidence=confidence)
        return journal.written(hypothesis)


def apply_ceiling(actor: Actor, hypothesis_id: Id, shown: str | None = None) -> Written[Hypothesis]:
    """Lowers a parent to what its parts allow as they are now. It never raises one.

    `shown` is the ceiling as the caller's page gave it, like "70%".
    """
    with writing(actor) as journal:
        hypothesis = journal.lock(hypothesis_id)
        around = neighbourhood(hypothesis)
        if not around.above_ceiling:
            raise Conflict(
                "This hypothesis is not open and above a ceiling, so nothing is lowered."
            )
        if shown and shown != (ceiling := percent(around.ceiling or 0)):
            raise Conflict(f"The ceiling has moved from {shown[:10]} to {ceiling}. Look again.")
        changes = HypothesisChanges(confidence=around.ceiling, reason="the ceiling of its parts")
        apply_changes(journal, hypothesis, changes)
        return Written(hypothesis, [])


def void(journal: Journal, hypothesis: Hypothesis, reason: str) -> None:
    if hypothesis.verdict is None:
        raise Conflict("Only a conclusion can be voided, and this hypothesis has none.")
    if hypothesis.voided_at:
        raise Conflict("This conclusion is already void.")
    hypothesis.voided_at, hypothesis.void_reason = journal.now, reason
    journal.record(events.Voided(verdict=hypothesis.verdict, reason=reason), hypothesis)
    signal_voiding(journal, hypothesis, hypothesis.verdict)


def void_conclusion(actor: Actor, hypothesis_id: Id, why: Reason) -> Written[Hypothesis]:
    with writing(actor, Power.ADMINISTER) as journal:
        hypothesis = journal.lock(hypothesis_id)
        lifecycle.check_not_archived(hypothesis.is_archived)
        void(journal, hypothesis, why.reason)
        return journal.written(hypothesis)
