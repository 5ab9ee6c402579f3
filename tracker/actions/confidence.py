"""The one place where a hypothesis's confidence changes."""

from uuid import UUID

from tracker.actions.journal import Journal
from tracker.method import hints
from tracker.method.events.hypotheses import ConfidenceChanged
from tracker.models import Hypothesis


def _is_untouched(hypothesis: Hypothesis) -> bool:
    return not hypothesis.evidence_total and hypothesis.testing_started_at is None


def apply_step(journal: Journal, hypothesis: Hypothesis, step: ConfidenceChanged) -> None:
    hypothesis.confidence = step.new_confidence
    journal.record(step, hypothesis)


def move_confidence(
    journal: Journal,
    hypothesis: Hypothesis,
    new: float,
    reason: str,
    *,
    evidence_id: UUID | None = None,
    investigation_id: UUID | None = None,
) -> None:
    """A formula or a board gives the number."""
    if new == hypothesis.confidence:
        return
    step = ConfidenceChanged(
        old_confidence=hypothesis.confidence,
        new_confidence=new,
        reason=reason,
        evidence_id=evidence_id,
        investigation_id=investigation_id,
        opening=not (hypothesis.confidence_stated or hypothesis.evidence_total),
    )
    apply_step(journal, hypothesis, step)


def state_confidence(
    journal: Journal,
    hypothesis: Hypothesis,
    new: float,
    reason: str | None,
    *,
    evidence_id: UUID | None = None,
    concluding: bool = False,
) -> None:
    """The author gives the number, having taken everything on record into account."""
    if hypothesis.confidence_stated and not concluding:
        journal.warnings += hints.large_step(hypothesis.confidence, new)
    # Standing by the same number is news when it was only a default, or was in doubt.
    in_doubt = hypothesis.leans_on_retracted or not hypothesis.confidence_stated
    if in_doubt or new != hypothesis.confidence:
        step = ConfidenceChanged(
            old_confidence=hypothesis.confidence,
            new_confidence=new,
            reason=reason,
            evidence_id=evidence_id,
            concluding=concluding,
            opening=not hypothesis.confidence_stated and _is_untouched(hypothesis),
        )
        apply_step(journal, hypothesis, step)
    hypothesis.confidence_stated = True


def forecast(hypothesis: Hypothesis) -> float | None:
    return hypothesis.confidence if hypothesis.confidence_stated else None


def fix_opening_forecast(hypothesis: Hypothesis) -> None:
    """Called just before evidence or the start of testing; only the first of them counts."""
    if _is_untouched(hypothesis):
        hypothesis.opening_forecast = forecast(hypothesis)
