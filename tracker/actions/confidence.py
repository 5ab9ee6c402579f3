"""The one place where a hypothesis's confidence changes, or a forecast is put on record."""

from uuid import UUID

from tracker.actions.journal import Journal
from tracker.method import hints
from tracker.method.events.forecasts import ForecastGiven
from tracker.method.events.hypotheses import ConfidenceChanged
from tracker.method.ledger import latest
from tracker.models import Forecast, Hypothesis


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


def record_forecast(
    journal: Journal, hypothesis: Hypothesis, probability: float, rationale: str | None
) -> Forecast:
    given = Forecast(
        **journal.stamp, hypothesis=hypothesis, probability=probability, rationale=rationale
    )
    journal.rows.add(given)
    journal.record(ForecastGiven(forecast_id=given.id), hypothesis)
    return given


def state_confidence(
    journal: Journal,
    hypothesis: Hypothesis,
    new: float,
    reason: str | None,
    *,
    evidence_id: UUID | None = None,
    concluding: bool = False,
    is_echo: bool = False,
) -> None:
    """Someone gives the number, having taken everything on record into account.

    An echo is the number as a program read it, sent back with its other changes.
    """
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
    elif not (concluding or is_echo) and latest(hypothesis.ledger).get(journal.actor.name) != new:
        # Agreeing with a colleague's number makes it one's own too.
        record_forecast(journal, hypothesis, new, reason)
    hypothesis.confidence_stated = True


def stated_confidence(hypothesis: Hypothesis) -> float | None:
    return hypothesis.confidence if hypothesis.confidence_stated else None


def fix_opening_forecast(hypothesis: Hypothesis) -> None:
    """Called just before evidence or the start of testing; only the first of them counts."""
    if _is_untouched(hypothesis):
        hypothesis.opening_forecast = stated_confidence(hypothesis)
