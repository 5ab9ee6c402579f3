"""Reading a confidence, and the ways evidence moves it."""

import re
from decimal import Decimal
from enum import StrEnum
from typing import NamedTuple

UNSTATED = 0.5
DEFAULT_STRENGTH = 0.5
FLOOR, CAP = 0.01, 0.99
HIGH = 0.75
NEAR_CERTAIN = 0.9


class EvidenceType(StrEnum):
    SUPPORTING = "supporting"
    CONTRADICTING = "contradicting"
    NEUTRAL = "neutral"


class UpdateMethod(StrEnum):
    STATED = "stated"
    WEIGHTED = "weighted"
    LIKELIHOOD_RATIO = "likelihood_ratio"
    BOARD = "board"


class Meaning(NamedTuple):
    starts_at: float
    words: str
    band: str


SCALE = (
    Meaning(0, "a hunch, or nearly ruled out", "Low"),
    Meaning(0.3, "a weak, indirect sign", "Low"),
    Meaning(0.45, "could go either way", "Medium"),
    Meaning(0.55, "several signs agree", "Medium"),
    Meaning(HIGH, "independent sources agree and a search for the opposite found nothing", "High"),
    Meaning(NEAR_CERTAIN, "near certain: must say what was checked", "High"),
)


def rounded(value: float) -> float:
    """To nine places, so that floating-point error can't tip a comparison with a threshold."""
    return round(value, 9)


def reading(confidence: float) -> Meaning:
    return next(step for step in reversed(SCALE) if rounded(confidence) >= step.starts_at)


def percent(confidence: float) -> str:
    """Whole percents, with more digits only where rounding would claim certainty."""
    if 0 < confidence <= 0.005:
        return f"{confidence:.1%}" if confidence >= 0.001 else "<0.1%"
    if 0.995 <= confidence < 1:
        return f"{confidence:.1%}" if confidence <= 0.999 else ">99.9%"
    return f"{confidence:.0%}"


def points(change: float) -> str:
    size = round(abs(change) * 100)
    return f"{'Up' if change > 0 else 'Down'} {size} point{'' if size == 1 else 's'}"


def parse_typed(text: str) -> float:
    """Read `70`, `70%`, `0.7` or `0,7`."""
    match = re.fullmatch(r"(\d{1,3}(?:\.\d*)?|\.\d+)\s*(%?)", text.strip().replace(",", "."))
    if not match:
        raise ValueError("Type a confidence like 70, 70% or 0.7.")
    if match[0] == "1":
        raise ValueError("1 could mean 1% or certainty. Type 1% or 100%.")
    number = Decimal(match[1])
    if match[2] or number > 1:
        number /= 100
    if number > 1:
        raise ValueError("A confidence can't be above 100%.")
    return float(number)


def clamp(confidence: float) -> float:
    return min(CAP, max(FLOOR, confidence))


def weighted(confidence: float, evidence_type: str, strength: float) -> float:
    if evidence_type == EvidenceType.SUPPORTING:
        return clamp(confidence + strength * (1 - confidence) * 0.6)
    if evidence_type == EvidenceType.CONTRADICTING:
        return clamp(confidence - strength * confidence * 0.6)
    return clamp(confidence + strength * (0.5 - confidence) * 0.6 * 0.1)


def by_likelihood_ratio(confidence: float, ratio: float) -> float:
    """Bayes' rule, written without odds so that a confidence of 1 needs no special case."""
    in_favour = confidence * ratio
    return clamp(in_favour / (in_favour + (1 - confidence)))


def after_evidence(
    confidence: float,
    evidence_type: str,
    strength: float,
    *,
    stated: float | None = None,
    auto_update: bool = False,
    likelihood_ratio: float | None = None,
) -> tuple[float, UpdateMethod | None]:
    if stated is not None:
        return stated, UpdateMethod.STATED
    if likelihood_ratio is not None:
        return by_likelihood_ratio(confidence, likelihood_ratio), UpdateMethod.LIKELIHOOD_RATIO
    if auto_update:
        return weighted(confidence, evidence_type, strength), UpdateMethod.WEIGHTED
    return confidence, None
