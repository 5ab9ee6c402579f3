"""Scoring forecasts against outcomes, one at a time, so that memory stays flat."""

import math
from bisect import bisect_right
from dataclasses import dataclass

from tracker.method.confidence import clamp, rounded

ENOUGH_ROWS = 20
BINS = 10
_Z = 1.959964
# Each edge sits a hair low, so that 0.1 + 0.2 and 0.7 fall in the bins that start there.
EDGES = [number / BINS - 5e-10 for number in range(1, BINS)]


def bin_of(forecast: float) -> int:
    return bisect_right(EDGES, forecast)


def wilson(hits: int, n: int) -> tuple[float, float]:
    """The 95% interval of a rate."""
    centre = (hits + _Z**2 / 2) / (n + _Z**2)
    half = _Z / (n + _Z**2) * math.sqrt(hits * (n - hits) / n + _Z**2 / 4)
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


class Score:
    """With no rows every figure is None, never 0 or 1."""

    def __init__(self, key: str | None = None) -> None:
        self.key = key
        self.bins = [Bin(number) for number in range(BINS)]
        self.n = self.hits = 0
        self._errors = self._squared_errors = self._losses = 0.0
        # Forecasts that favour a side, which is all but those of exactly 0.5.
        self.sided = self._favoured_wins = 0
        self._certainties = 0.0
        self._unscored, self._best, self._worst = 0, 0.0, 0.0

    def add(self, forecast: float, came_true: bool) -> None:
        place = self.bins[bin_of(forecast)]
        place.n, place.hits, place.total = (
            place.n + 1,
            place.hits + came_true,
            place.total + forecast,
        )
        error = (forecast - came_true) ** 2
        self.n, self.hits = self.n + 1, self.hits + came_true
        self._errors += error
        self._squared_errors += error**2
        self._losses -= math.log(clamp(forecast if came_true else 1 - forecast))

        if rounded(forecast) != 0.5:
            self.sided += 1
            self._certainties += max(forecast, 1 - forecast)
            self._favoured_wins += came_true == (forecast > 0.5)

    def add_unscored(self, forecast: float) -> None:
        """Tested but never concluded. It widens the range, so leaving a miss open gains nothing."""
        self._unscored += 1
        self._best += min(forecast, 1 - forecast) ** 2
        self._worst += max(forecast, 1 - forecast) ** 2

    def _mean(self, total: float) -> float | None:
        return total / self.n if self.n else None

    @property
    def too_few(self) -> bool:
        return self.n < ENOUGH_ROWS

    @property
    def brier(self) -> float | None:
        return self._mean(self._errors)

    @property
    def log_loss(self) -> float | None:
        return self._mean(self._losses)

    @property
    def hit_rate(self) -> float | None:
        return self._mean(self.hits)

    @property
    def mean_confidence(self) -> float | None:
        return self._mean(sum(each.total for each in self.bins))

    @property
    def uncertainty(self) -> float | None:
        return self._mean(self.hits * (self.n - self.hits) / (self.n or 1))

    @property
    def skill(self) -> float | None:
        return 1 - self._errors / self.n / self.uncertainty if self.uncertainty else None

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
        return self._certainties / self.sided if self.sided else None

    @property
    def favoured_won(self) -> float | None:
        return self._favoured_wins / self.sided if self.sided else None

    @property
    def can_judge_leaning(self) -> bool:
        return self.sided >= ENOUGH_ROWS

    @property
    def leaning(self) -> str | None:
        wins = self._favoured_wins
        return _gap(self.certainty, wins, self.sided, "overconfident", "underconfident")

    @property
    def tilt(self) -> str | None:
        return _gap(self.mean_confidence, self.hits, self.n, "yes_too_often", "yes_too_seldom")

    @property
    def brier_interval(self) -> tuple[float, float] | None:
        """95%, by the normal approximation."""
        if self.n < 2:
            return None
        mean = self._errors / self.n
        half = _Z * math.sqrt(max(0, self._squared_errors / self.n - mean**2) / (self.n - 1))
        return max(0, mean - half), min(1, mean + half)

    @property
    def brier_range(self) -> tuple[float, float] | None:
        """If the unscored rows all went well, and if they all went badly."""
        if not self._unscored:
            return None
        rows = self.n + self._unscored
        return (self._errors + self._best) / rows, (self._errors + self._worst) / rows
