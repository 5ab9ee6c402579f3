"""What several forecasts on one hypothesis say together."""

import math
from collections.abc import Collection
from enum import StrEnum
from statistics import fmean
from typing import Any

from tracker.method.confidence import clamp, rounded
from tracker.method.lifecycle import BEFORE_TESTING

# A spread this wide is a disagreement worth a talk.
DISAGREEMENT = 0.3


class Basis(StrEnum):
    OPENING = "opening"
    LAST = "last"


def is_blind_round(blind_forecasts: bool, status: str | None) -> bool:
    return blind_forecasts and status in BEFORE_TESTING


def why_not_blind(hypothesis: Any) -> str | None:
    """Also keeps anyone from ending a round, looking, and beginning it again."""
    if hypothesis.status not in BEFORE_TESTING:
        return "A blind round ends when testing starts, and testing has started."
    if set(hypothesis.ledger.get("forecasters", ())) - {hypothesis.created_by}:
        return "Colleagues’ forecasts are in view already, so a round can’t be blind."
    return None


def pooled(probabilities: Collection[float]) -> float | None:
    """The geometric mean of the odds."""
    if not probabilities:
        return None
    odds = math.exp(fmean(math.log(each / (1 - each)) for each in map(clamp, probabilities)))
    return rounded(odds / (1 + odds))


def spread(probabilities: Collection[float]) -> float | None:
    return rounded(max(probabilities) - min(probabilities)) if len(probabilities) > 1 else None


def is_disagreement(probabilities: Collection[float]) -> bool:
    return (spread(probabilities) or 0) >= DISAGREEMENT


def peer_scores(forecasts: dict[str, float], came_true: bool) -> dict[str, float]:
    """As Metaculus defines them: they sum to 0 on a question. Nobody has one alone."""
    if (n := len(forecasts)) < 2:
        return {}
    logs = {name: math.log(clamp(p if came_true else 1 - p)) for name, p in forecasts.items()}
    mean = fmean(logs.values())
    return {name: rounded(100 * n / (n - 1) * (own - mean)) for name, own in logs.items()}
