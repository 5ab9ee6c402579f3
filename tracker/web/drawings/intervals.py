"""Measured results drawn together: one axis for each unit."""

from collections import defaultdict
from dataclasses import dataclass

from tracker.method.measurements import figure
from tracker.queries.studies import Measured

_MARGIN = 8


@dataclass
class Interval:
    measured: Measured
    # In percent of the width. An open end reaches the edge.
    ends: tuple[float, float] | None
    estimate: float | None


@dataclass
class Axis:
    unit: str | None
    intervals: list[Interval]
    no_effect: float | None
    ticks: list[tuple[float, str]]


def _axis(group: list[Measured]) -> Axis:
    numbers = [number for each in group for number in each.measurement.numbers]
    low, high = min(numbers, default=0), max(numbers, default=0)
    # The value for no effect is drawn where it is near enough to matter.
    reach, mark = 2 * (high - low), group[0].measurement.no_effect
    has_mark = bool(numbers) and low - reach <= mark <= high + reach
    low, high = (min(low, mark), max(high, mark)) if has_mark else (low, high)

    def x(value: float) -> float:
        share = (value - low) / (high - low) if high > low else 0.5
        return round(_MARGIN + (100 - 2 * _MARGIN) * share, 2)

    def drawn(measured: Measured) -> Interval:
        one = measured.measurement
        ends = 0 if one.low is None else x(one.low), 100 if one.high is None else x(one.high)
        estimate = None if one.estimate is None else x(one.estimate)
        return Interval(measured, ends if one.interval else None, estimate)

    marked = {each for each in (low, high) if not has_mark or abs(x(each) - x(mark)) > 22}
    ticks = [(x(each), figure(each)) for each in sorted(marked | ({mark} if has_mark else set()))]
    return Axis(
        group[0].measurement.unit,
        [drawn(each) for each in group],
        x(mark) if has_mark else None,
        ticks if numbers else [],
    )


def draw_intervals(measured: list[Measured]) -> list[Axis]:
    """With no unit to go by, only results for the same metric can share an axis."""
    groups = defaultdict(list)
    for each in measured:
        one = each.measurement
        groups[one.unit, None if one.unit else one.metric.casefold(), one.no_effect].append(each)
    return [_axis(group) for group in groups.values()]
