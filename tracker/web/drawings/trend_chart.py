"""The Brier score over time. x is a percentage of the width, as on the confidence chart."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from datetime import date

from tracker.method.scoring import Score
from tracker.method.trend import Period, Trend
from tracker.method.trust import COIN_TOSS

TOP, HEIGHT = 10, 150


@dataclass
class Point:
    period: Period
    score: Score
    query: str
    x: float
    y: float
    top: float
    bottom: float


@dataclass
class TrendChart:
    points: list[Point]
    # From the first point's x to the last one's.
    line: tuple[float, float] | None
    gridlines: list[tuple[float, float]]
    coin_toss: float


def trend_chart(
    by_period: list[tuple[Period, Score]], trend: Trend, link: Callable[[date, date], str]
) -> TrendChart:
    tops = (max(score.brier_interval or [score.brier or 0]) for _, score in by_period)
    ceiling = min(1, max(0.4, math.ceil(max(tops, default=0) * 5) / 5))

    def y(brier: float) -> float:
        return round(TOP + HEIGHT * (1 - min(max(brier, 0), ceiling) / ceiling), 1)

    points = []
    for place, (period, score) in enumerate(by_period):
        if score.brier is not None:
            low, high = score.brier_interval or (score.brier, score.brier)
            x = round(100 * (place + 0.5) / len(by_period), 2)
            query = link(period.since, period.until)
            points.append(Point(period, score, query, x, y(score.brier), y(high), y(low)))
    line = None if trend.start is None or trend.end is None else (y(trend.start), y(trend.end))
    levels = [ceiling * step / 4 for step in range(5)]
    return TrendChart(points, line, [(level, y(level)) for level in levels], y(COIN_TOSS))
