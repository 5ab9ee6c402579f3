"""How confidence follows results on a board. A working convention, not a measurement.

Masses and odds are kept as logarithms, since a thousand factors would overflow a float.
"""

import math
from collections.abc import Sequence

from tracker.method.confidence import clamp, rounded
from tracker.method.ranking import COSTS

BASE = math.log(4)
UNSTATED_SHARE = 0.9
LEAST_ELSE = 0.02
HALF = math.log(0.5)
# The reason given for a step that no result or ruling brought about.
SHARED_OUT = "shared out on its board"
_TINY = 1e-12


def log_factor(rating: str, weight: float, survived: bool) -> float:
    return BASE * weight * (1 if survived else -COSTS.get(rating, 0))


def log_of(mass: float) -> float:
    return math.log(max(mass, _TINY))


def log_odds(confidence: float) -> float:
    return log_of(confidence) - log_of(1 - confidence)


def from_log_odds(value: float) -> float:
    return rounded((1 + math.tanh(value / 2)) / 2)


def opening(stated: Sequence[float | None]) -> tuple[list[float], float]:
    """Each explanation's mass before the first result, and that of something else."""
    given = sum(each for each in stated if each is not None)
    unstated = stated.count(None)
    left = rounded(UNSTATED_SHARE - given)
    if unstated and left > 0:
        shared = [rounded(left / unstated) if each is None else each for each in stated]
        return shared, rounded(1 - UNSTATED_SHARE)
    masses, something_else = [], max(rounded(1 - given), LEAST_ELSE)
    for each in stated:
        if each is None:
            something_else /= 2
        masses.append(something_else if each is None else each)
    return masses, something_else


def log_total(log_masses: Sequence[float]) -> float:
    top = max(log_masses)
    return top + math.log(sum(math.exp(each - top) for each in log_masses))


def share(log_mass: float, total: float) -> float:
    return clamp(rounded(math.exp(log_mass - total)))


def log_mass_giving(confidence: float, others: Sequence[float]) -> float:
    return log_odds(clamp(confidence)) + log_total(others)
