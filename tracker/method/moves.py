"""Which changes of confidence were real rises and falls, once mistakes are taken out."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from enum import Enum, auto

from tracker.method.confidence import (
    DEFAULT_STRENGTH,
    UNSTATED,
    EvidenceType,
    UpdateMethod,
    percent,
    rounded,
)
from tracker.method.masses import from_log_odds, log_odds

SMALLEST_MOVE = 0.01


class Cause(Enum):
    # The first number in place of a default that nobody held.
    OPENING = auto()
    STATED = auto()
    EVIDENCE = auto()
    # A board rescaled its explanations.
    BOARD = auto()
    # The number given together with a conclusion.
    CONCLUDING = auto()


@dataclass(frozen=True)
class EvidenceFacts:
    """What the rules need to know of a piece of evidence."""

    evidence_type: str
    update_method: str | None
    is_retracted: bool = False
    tests_criteria: bool = False
    confidence_before: float = UNSTATED
    confidence_after: float = UNSTATED
    strength: float = DEFAULT_STRENGTH
    likelihood_ratio: float | None = None
    content: str = ""

    @property
    def moved_confidence(self) -> bool:
        return self.confidence_after != self.confidence_before


@dataclass(frozen=True)
class ConfidenceStep:
    old: float
    new: float
    cause: Cause
    reason: str | None = None
    evidence: EvidenceFacts | None = None

    @property
    def was_typed(self) -> bool:
        if self.evidence:
            return self.evidence.update_method == UpdateMethod.STATED
        return self.cause in (Cause.STATED, Cause.CONCLUDING)


def _is_meant(step: ConfidenceStep, expected_type: EvidenceType) -> bool:
    """False where a formula moved it a way that its evidence doesn't point."""
    evidence = step.evidence
    if evidence is None or step.was_typed or evidence.evidence_type == expected_type:
        return step.cause != Cause.OPENING
    is_neutral = evidence.evidence_type == EvidenceType.NEUTRAL
    return is_neutral and evidence.update_method == UpdateMethod.LIKELIHOOD_RATIO


def _moves(
    steps: Iterable[ConfidenceStep], sign: int, expected_type: EvidenceType
) -> list[ConfidenceStep]:
    """The steps in the direction of `sign`, less whatever only undoes retracted evidence."""
    moves = []
    # How far retracted evidence still pushes the other way. In log odds, since later evidence
    # multiplies the odds and so leaves this amount as it is.
    to_undo = 0.0
    for step in steps:
        size = sign * (log_odds(step.new) - log_odds(step.old))
        if step.evidence and step.evidence.is_retracted:
            to_undo = max(0, to_undo - size)
        elif size < 0 and step.was_typed:
            # Whoever types a number further out has made that number their own.
            to_undo = 0
        elif size > 0:
            if to_undo and not (step.evidence and step.evidence.evidence_type == expected_type):
                undone = min(to_undo, size)
                to_undo -= undone
                step = replace(step, old=from_log_odds(log_odds(step.old) + sign * undone))
            is_large_enough = rounded(sign * (step.new - step.old)) >= SMALLEST_MOVE
            is_visible = percent(step.old) != percent(step.new)
            if is_large_enough and is_visible and _is_meant(step, expected_type):
                moves.append(step)
    return moves


def falls(steps: Iterable[ConfidenceStep]) -> list[ConfidenceStep]:
    return _moves(steps, -1, EvidenceType.CONTRADICTING)


def rises(steps: Iterable[ConfidenceStep]) -> list[ConfidenceStep]:
    """The number given with a conclusion follows from the verdict, so it is no rise."""
    found = _moves(steps, +1, EvidenceType.SUPPORTING)
    return [step for step in found if step.cause != Cause.CONCLUDING]
