"""Scoring forecasts against outcomes. Every figure follows from sums, which a database can take."""

import math
import operator
from bisect import bisect_right
from dataclasses import dataclass
from typing import Any, NamedTuple

from tracker.method.confidence import clamp, rounded

ENOUGH_ROWS = 20
BINS = 10
Z_95 = 1.959964
# Each edge sits a hair low, so that 0.1 + 0.2 and 0.7 fall in the bins that start there.
EDGES = [number / BINS - 5e-10 for number in range(1, BINS)]


def bin_of(forecast: float) -> int:
    return bisect_right(EDGES, forecast)


def wilson(hits: int, n: int) -> tuple[float, float]:
    """The 95% interval of a rate."""
    centre = (hits + Z_95**2 / 2) / (n + Z_95**2)
    half = Z_95 / (n + Z_95**2) * math.sqrt(hits * (n - hits) / n + Z_95**2 / 4)
    return max(0, centre - half), min(1, centre + half)


def _gap(said: float | None, hits: int, n: int, above: str, below: str) -> str | None:
    """Named only when there are enough rows and the gap is more than chance would give."""
    if said is None or n < ENOUGH_ROWS:
        return None
    low, high = wilson(hits, n)
    return above if said > high else below if said < low else None


@dataclass
class Bin:
    number: int
    n: int = 0
    hits: int = 0
    total: float = 0

    @property
    def low(self) -> float:
        return self.number / BINS

    @property
    def high(self) -> float:
        return (self.number + 1) / BINS

    @property
    def mean_forecast(self) -> float | None:
        return self.total / self.n if self.n else None

    @property
    def observed(self) -> float | None:
        return self.hits / self.n if self.n else None

    @property
    def ci_low(self) -> float | None:
        return wilson(self.hits, self.n)[0] if self.n else None

    @property
    def ci_high(self) -> float | None:
        return wilson(self.hits, self.n)[1] if self.n else None


def terms(forecast: float, came_true: bool) -> dict[str, Any]:
    """What one forecast adds to the sums. One of exactly 0.5 favours no side."""
    is_sided = rounded(forecast) != 0.5
    return {
        "bin": bin_of(forecast),
        "hit": int(came_true),
        "error": (forecast - came_true) ** 2,
        "loss": -math.log(clamp(forecast if came_true else 1 - forecast)),
        "certainty": max(forecast, 1 - forecast) if is_sided else None,
        "favoured_won": int(is_sided and came_true == (forecast > 0.5)),
    }


def terms_if_unscored(forecast: float) -> dict[str, float]:
    """Tested but never concluded. It widens the range, so leaving a miss open gains nothing."""
    best, worst = sorted((forecast**2, (1 - forecast) ** 2))
    return {"best_error": best, "worst_error": worst}


class Sums(NamedTuple):
    n: int = 0
    probabilities: float = 0
    hits: int = 0
    errors: float = 0
    squared_errors: float = 0
    losses: float = 0
    sided: int = 0
    certainties: float = 0
    favoured_wins: int = 0
    # Of the forecasts on questions that someone else answered too.
    shared: int = 0
    peer_scores: float = 0
    squared_peer_scores: float = 0
    # For each forecast, how many there were on its question.
    forecasters: int = 0
    independent: int = 0
    self_judged: int = 0
    unscored: int = 0
    best_errors: float = 0
    worst_errors: float = 0

    def plus(self, other: "Sums") -> "Sums":
        return Sums._make(map(operator.add, self, other))


def _mean_interval(n: int, total: float, squares: float) -> tuple[float, float] | None:
    """95%, by the normal approximation."""
    if n < 2:
        return None
    mean = total / n
    half = Z_95 * math.sqrt(max(0, squares / n - mean**2) / (n - 1))
    return mean - half, mean + half


class Score:
    """With no rows every figure is None, never 0 or 1."""

    def __init__(self, key: str | None = None) -> None:
        self.key = key
        self.bins = [Bin(number) for number in range(BINS)]
        self.sums = Sums()

    def add_sums(self, sums: Sums, bin_number: int | None = None) -> None:
        """Reliability and resolution need every row's bin."""
        self.sums = self.sums.plus(sums)
        if bin_number is not None:
            place = self.bins[bin_number]
            place.n += sums.n
            place.hits += sums.hits
            place.total += sums.probabilities

    def add(self, forecast: float, came_true: bool) -> None:
        own = terms(forecast, came_true)
        sums = Sums(
            n=1,
            probabilities=forecast,
            hits=own["hit"],
            errors=own["error"],
            squared_errors=own["error"] ** 2,
            losses=own["loss"],
            sided=int(own["certainty"] is not None),
            certainties=own["certainty"] or 0,
            favoured_wins=own["favoured_won"],
            forecasters=1,
        )
        self.add_sums(sums, own["bin"])

    @property
    def n(self) -> int:
        return self.sums.n

    @property
    def hits(self) -> int:
        return self.sums.hits

    @property
    def sided(self) -> int:
        return self.sums.sided

    def _mean(self, total: float) -> float | None:
        return total / self.n if self.n else None

    @property
    def too_few(self) -> bool:
        return self.n < ENOUGH_ROWS

    @property
    def brier(self) -> float | None:
        return self._mean(self.sums.errors)

    @property
    def log_loss(self) -> float | None:
        return self._mean(self.sums.losses)

    @property
    def hit_rate(self) -> float | None:
        return self._mean(self.hits)

    @property
    def mean_confidence(self) -> float | None:
        return self._mean(self.sums.probabilities)

    @property
    def uncertainty(self) -> float | None:
        return self._mean(self.hits * (self.n - self.hits) / (self.n or 1))

    @property
    def skill(self) -> float | None:
        return 1 - self.sums.errors / self.n / self.uncertainty if self.uncertainty else None

    @property
    def reliability(self) -> float | None:
        return self._mean(sum((b.total - b.hits) ** 2 / b.n for b in self.bins if b.n))

    @property
    def resolution(self) -> float | None:
        return self._mean(
            sum(b.n * (b.hits / b.n - self.hits / self.n) ** 2 for b in self.bins if b.n)
        )

    @property
    def certainty(self) -> float | None:
        """The mean probability given to whichever side was favoured."""
        return self.sums.certainties / self.sided if self.sided else None

    @property
    def favoured_won(self) -> float | None:
        return self.sums.favoured_wins / self.sided if self.sided else None

    @property
    def leaning(self) -> str | None:
        wins = self.sums.favoured_wins
        return _gap(self.certainty, wins, self.sided, "overconfident", "underconfident")

    @property
    def tilt(self) -> str | None:
        return _gap(self.mean_confidence, self.hits, self.n, "yes_too_often", "yes_too_seldom")

    @property
    def brier_interval(self) -> tuple[float, float] | None:
        found = _mean_interval(self.n, self.sums.errors, self.sums.squared_errors)
        return found and (max(0, found[0]), min(1, found[1]))

    @property
    def brier_range(self) -> tuple[float, float] | None:
        """If the unscored rows all went well, and if they all went badly."""
        sums = self.sums
        if not sums.unscored:
            return None
        rows = sums.n + sums.unscored
        return (sums.errors + sums.best_errors) / rows, (sums.errors + sums.worst_errors) / rows

    @property
    def shared_questions(self) -> int:
        return self.sums.shared

    @property
    def peer_score(self) -> float | None:
        return rounded(self.sums.peer_scores / self.sums.shared) if self.sums.shared else None

    @property
    def peer_interval(self) -> tuple[float, float] | None:
        sums = self.sums
        return _mean_interval(sums.shared, sums.peer_scores, sums.squared_peer_scores)

    @property
    def independently_judged(self) -> int:
        return self.sums.independent

    @property
    def independent_share(self) -> float | None:
        return self._mean(self.sums.independent)
