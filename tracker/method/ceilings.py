"""How sure a parent may be, given its parts."""

from collections.abc import Sequence
from typing import NamedTuple

from tracker.method.confidence import HIGH, percent, rounded
from tracker.method.hints import Notice
from tracker.method.lifecycle import OPEN, Status

DEFAULT_WEIGHT = 1.0
MAX_WEIGHT = 1_000_000
AFTER_CRITICAL_REFUTATION = 0.49


class Part(NamedTuple):
    confidence: float
    status: str
    weight: float = DEFAULT_WEIGHT
    critical: bool = False
    tested: bool = True

    @property
    def is_refuted(self) -> bool:
        return self.status == Status.REFUTED


def ceiling(parts: Sequence[Part]) -> float | None:
    if not parts:
        return None
    # A refuted part counts as 0, whatever confidence it was concluded at.
    held = sum(part.confidence * part.weight for part in parts if not part.is_refuted)
    mean = held / sum(part.weight for part in parts)
    if any(part.critical and part.is_refuted for part in parts):
        mean = min(mean, AFTER_CRITICAL_REFUTATION)
    return rounded(mean)


def all_refuted(parts: Sequence[Part]) -> bool:
    return bool(parts) and all(part.is_refuted for part in parts)


def flags(confidence: float, parts: Sequence[Part]) -> list[Notice]:
    """What an open parent should put right."""
    limit = ceiling(parts)
    if limit is None:
        return []
    found = {}
    if rounded(confidence) > limit:
        found["above_ceiling"] = (
            f"At {percent(confidence)} it is above the {percent(limit)} that its parts allow."
        )
    if rounded(confidence) >= HIGH and not all(part.tested for part in parts):
        found["untested_children"] = f"At {percent(confidence)} while some parts are untested."
    if all_refuted(parts):
        found["children_concluded"] = "All its parts are refuted: refute it, or revise it."
    elif not any(part.status in OPEN for part in parts):
        found["children_concluded"] = "All its parts have concluded: conclude it."
    return [Notice(code=code, message=message) for code, message in found.items()]
