"""What a record of forecasts shows of its forecaster, beyond what chance would give."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum
from statistics import NormalDist

from tracker.method.confidence import percent
from tracker.method.scoring import ENOUGH_ROWS, Z_95, Score, Sums
from tracker.method.wording import counted

# The Brier score of always saying 50%.
COIN_TOSS = 0.25
# How often a whole grid may show a finding that is only chance.
GRID_RISK = 0.05


class Trust(StrEnum):
    """The most trusted first."""

    RELIABLE = "reliable"
    UNPROVEN = "unproven"
    UNCHECKED = "unchecked"
    UNDERCONFIDENT = "underconfident"
    BEHIND_PEERS = "behind_peers"
    OVERCONFIDENT = "overconfident"
    TOO_FEW = "too_few"


class Record(Score):
    """A score, and beside it the part that another person judged."""

    def __init__(self, key: str | None = None) -> None:
        super().__init__(key)
        self.checked = Score(key)

    def add_sums(self, sums: Sums, bin_number: int | None = None) -> None:
        """The rows of `sums` are all independently judged, or none are."""
        super().add_sums(sums, bin_number)
        if sums.independent:
            self.checked.add_sums(sums)

    @property
    def trust(self) -> Trust:
        """One's own verdicts can show a fault, but never earn trust."""
        checked = self.checked
        if self.leaning:
            return Trust(self.leaning)
        if self.too_few:
            return Trust.TOO_FEW
        if _against_peers(self) < 0:
            return Trust.BEHIND_PEERS
        if checked.too_few:
            return Trust.UNCHECKED
        has_edge = _beats_coin_toss(checked, Z_95) or _against_peers(checked) > 0
        return Trust.RELIABLE if has_edge and not checked.leaning else Trust.UNPROVEN

    @property
    def why(self) -> str:
        checked, trust = self.checked, self.trust
        judged = f"{counted(checked.n, 'verdict')} judged by another person"
        if trust == Trust.TOO_FEW:
            return f"{counted(self.n, 'scored forecast')}, and it takes {ENOUGH_ROWS}"
        if trust == Trust.UNCHECKED:
            return f"{judged}, and it takes {ENOUGH_ROWS}"
        if trust == Trust.BEHIND_PEERS:
            return f"less accurate than colleagues on {self.shared_questions:,} shared questions"
        if self.leaning:
            return sure_and_right(self)
        if trust == Trust.RELIABLE or checked.leaning:
            return f"{sure_and_right(checked)}, on {judged}"
        return f"not clearly better than always saying 50%, on {judged}"


def sure_and_right(score: Score) -> str:
    sure, right = percent(score.certainty or 0), percent(score.favoured_won or 0)
    return f"{sure} sure on average, and right {right} of the time"


def _against_peers(score: Score) -> int:
    """1 if clearly ahead of them, -1 if clearly behind, and otherwise 0."""
    if score.shared_questions < ENOUGH_ROWS or not (interval := score.peer_interval):
        return 0
    return (interval[0] > 0) - (interval[1] < 0)


def _beats_coin_toss(score: Score, z: float) -> bool:
    if score.brier is None or not (interval := score.brier_interval):
        return False
    return score.brier + (interval[1] - score.brier) * z / Z_95 < COIN_TOSS


def _at_most(hits: int, n: int, chance: float) -> float:
    """The probability of no more than `hits` in `n` tries, where that is fewer than expected."""
    if not 0 < chance < 1:
        return 0
    ways = math.lgamma(n + 1) - math.lgamma(hits + 1) - math.lgamma(n - hits + 1)
    term = total = math.exp(ways + hits * math.log(chance) + (n - hits) * math.log(1 - chance))
    while hits and term > total * 1e-9:
        term *= hits * (1 - chance) / ((n - hits + 1) * chance)
        hits, total = hits - 1, total + term
    return total


def _chance_of_leaning(score: Score) -> float:
    """That a calibrated forecaster would lean this far this way. Exact, as it lies far out."""
    wins, certainty = score.sums.favoured_wins, score.certainty or 0
    if score.leaning == Trust.OVERCONFIDENT:
        return _at_most(wins, score.sided, certainty)
    return _at_most(score.sided - wins, score.sided, 1 - certainty)


@dataclass
class Cell:
    forecaster: str
    channel: str | None
    record: Record
    finding: Trust | None = None


def mark_findings(cells: Sequence[Cell]) -> None:
    """Shares the grid's risk out among its cells and their three findings, as Bonferroni did."""
    tested = [cell for cell in cells if not cell.record.too_few]
    risk = GRID_RISK / (3 * len(tested) or 1)
    z = NormalDist().inv_cdf(1 - risk)
    for cell in tested:
        record = cell.record
        if record.leaning and _chance_of_leaning(record) < risk:
            cell.finding = Trust(record.leaning)
        elif record.trust == Trust.RELIABLE and _beats_coin_toss(record.checked, z):
            cell.finding = Trust.RELIABLE
