"""The one place where a hypothesis's confidence changes."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from tracker.method import hints, moves
from tracker.method.events import EventType
from tracker.models import Hypothesis
from tracker.queries.steps import step_of

if TYPE_CHECKING:
    from tracker.actions.journal import Journal

SPARKLINE_POINTS = 16


def _is_untouched(hypothesis: Hypothesis) -> bool:
    return not hypothesis.evidence_total and hypothesis.testing_started_at is None


def set_confidence(
    journal: Journal, hypothesis: Hypothesis, new: float, reason: str | None, cause: dict[str, Any]
) -> None:
    finding = cause.pop("finding", None)
    old, hypothesis.confidence = hypothesis.confidence, new
    # Replacing a default that nobody held is neither a rise nor a fall.
    if cause.get("opening"):
        hypothesis.recent_confidences = [round(new, 3)]
    else:
        trail = [*hypothesis.recent_confidences, round(new, 3)]
        hypothesis.recent_confidences = trail[-SPARKLINE_POINTS:]
    event = journal.record(
        EventType.CONFIDENCE_CHANGED,
        hypothesis,
        old_confidence=old,
        new_confidence=new,
        reason=reason,
        **cause,
    )
    step = step_of(event.data, finding)
    hypothesis.has_risen |= bool(moves.rises([step]))
    hypothesis.has_fallen |= bool(moves.falls([step]))


def move_confidence(
    journal: Journal, hypothesis: Hypothesis, new: float, reason: str | None, **cause: Any
) -> None:
    """A rule gives the number."""
    if new != hypothesis.confidence:
        set_confidence(journal, hypothesis, new, reason, cause)


def state_confidence(
    journal: Journal, hypothesis: Hypothesis, new: float, reason: str | None, **cause: Any
) -> None:
    """The author gives the number, having taken everything on record into account."""
    if hypothesis.confidence_stated and not cause.get("concluding"):
        journal.warnings += hints.large_step(hypothesis.confidence, new)
    # Standing by the same number is news when it was only a default, or was in doubt.
    in_doubt = hypothesis.leans_on_retracted or not hypothesis.confidence_stated
    if not hypothesis.confidence_stated and _is_untouched(hypothesis):
        cause["opening"] = True
    hypothesis.fell_without_evidence |= new < hypothesis.confidence and not (
        cause or hypothesis.leans_on_retracted
    )
    if in_doubt or new != hypothesis.confidence:
        set_confidence(journal, hypothesis, new, reason, cause)
    hypothesis.confidence_stated = True
    hypothesis.leans_on_retracted = False


def forecast(hypothesis: Hypothesis) -> float | None:
    return hypothesis.confidence if hypothesis.confidence_stated else None


def fix_opening_forecast(hypothesis: Hypothesis) -> None:
    """Called just before evidence or the start of testing; only the first of them counts."""
    if _is_untouched(hypothesis):
        hypothesis.opening_forecast = forecast(hypothesis)
