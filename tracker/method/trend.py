"""Whether the Brier score is changing: a straight line through every forecast's error."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import date, timedelta
from enum import StrEnum
from typing import NamedTuple

from tracker.method.scoring import ENOUGH_ROWS, Z_95, Sums

MOST_PERIODS = 13


class Direction(StrEnum):
    IMPROVING = "improving"
    WORSENING = "worsening"
    NO_CLEAR_CHANGE = "no_clear_change"
    TOO_FEW = "too_few"


class Period(NamedTuple):
    label: str
    since: date
    until: date


def _month(number: int) -> date:
    return date(number // 12, number % 12 + 1, 1)


def _of_months(first: date, last: date, months: int) -> list[Period]:
    start, end = ((each.year * 12 + each.month - 1) // months for each in (first, last))
    periods = []
    for number in range(start, end + 1)[-MOST_PERIODS - 1 :]:
        since, after = _month(number * months), _month((number + 1) * months)
        labels = {
            1: f"{since:%b %Y}",
            3: f"Q{since.month // 3 + 1} {since.year}",
            12: f"{since:%Y}",
        }
        periods.append(Period(labels[months], since, after - timedelta(days=1)))
    return periods


def periods_between(first: date, last: date) -> list[Period]:
    """The finest of weeks, months, quarters and years that gives few enough, or the last years."""
    monday = first - timedelta(days=first.weekday())
    if (weeks := (last - monday).days // 7 + 1) <= MOST_PERIODS:
        starts = [monday + timedelta(weeks=number) for number in range(weeks)]
        return [Period(f"{each.day} {each:%b}", each, each + timedelta(days=6)) for each in starts]
    for months in (1, 3, 12):
        if len(periods := _of_months(first, last, months)) <= MOST_PERIODS:
            break
    return periods[-MOST_PERIODS:]


@dataclass(frozen=True)
class Trend:
    direction: Direction
    # The line's Brier score in the first and the last period, and the 95% interval of its change.
    start: float | None = None
    end: float | None = None
    interval: tuple[float, float] | None = None

    @property
    def change(self) -> float | None:
        return None if self.start is None or self.end is None else self.end - self.start


def trend_of(by_period: Mapping[int, Sums], *, is_one_forecaster: bool) -> Trend:
    """`by_period` is keyed by each period's place in time."""
    points = {place: sums for place, sums in by_period.items() if sums.n}
    n = sum(each.n for each in points.values())
    # With nearly all rows in one period, the line would hang on the few that are not.
    if n - max((each.n for each in points.values()), default=0) < ENOUGH_ROWS:
        return Trend(Direction.TOO_FEW)
    middle = sum(place * each.n for place, each in points.items()) / n
    mean = sum(each.errors for each in points.values()) / n
    width = sum(each.n * (place - middle) ** 2 for place, each in points.items())
    slope = sum((place - middle) * each.errors for place, each in points.items()) / width
    fitted = {place: mean + slope * (place - middle) for place in points}
    residuals = {
        place: max(
            0, each.squared_errors - (2 * each.errors - each.n * fitted[place]) * fitted[place]
        )
        for place, each in points.items()
    }
    # The usual variance, or where it is larger the one that lets each period have its own.
    variance = max(
        sum(residuals.values()) / (n - 2) / width,
        sum((place - middle) ** 2 * each for place, each in residuals.items()) / width**2,
    )
    if not is_one_forecaster:
        # Forecasts on one question share its luck, so at worst they count as one.
        variance *= sum(each.forecasters for each in points.values()) / n
    span = max(points) - min(points)
    half = Z_95 * math.sqrt(variance) * span
    low, high = round(slope * span - half, 6), round(slope * span + half, 6)
    direction = (
        Direction.IMPROVING if high < 0 else Direction.WORSENING if low > 0 else None
    ) or Direction.NO_CLEAR_CHANGE
    return Trend(direction, fitted[min(points)], fitted[max(points)], (low, high))
