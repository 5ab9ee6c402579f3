"""Confidence over time. x is a percentage of the width, so text keeps its size on any screen."""

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from datetime import datetime
from operator import attrgetter, itemgetter
from typing import TypeVar

from django.utils import timezone

from tracker.method.forecasts import pooled
from tracker.models import Hypothesis
from tracker.queries.events import ChartPoint
from tracker.queries.forecasts import Line

TOP, HEIGHT = 12, 130
LEFT, WIDTH = 1.5, 97.0
# The least room between two marks, so that a burst of findings doesn't pile into one.
GAP = 3.0
# A deadline further off than this many times the history would squash it, so it is only named.
FAR = 3
# More could not be told apart. The pool still takes in everyone.
LINES = 6
MOST_MARKS = 500

Point = TypeVar("Point")


@dataclass
class Mark:
    step: ChartPoint
    x: float
    y: float


@dataclass
class OwnLine:
    name: str
    # Picks its colour and its dashes.
    number: int
    path: str
    # Where it starts.
    x: float
    y: float


@dataclass
class Chart:
    marks: list[Mark]
    line: str
    forecasters: list[OwnLine]
    pool: str
    # Everyone's steps, for the table.
    lines: list[Line]
    end: datetime
    deadline_x: float | None
    gridlines: list[tuple[float, float]]
    is_thinned: bool


def _y(confidence: float) -> float:
    return round(TOP + HEIGHT * (1 - confidence), 1)


def _pool_over_time(said: list[tuple[datetime, int, float]]) -> Iterator[tuple[datetime, float]]:
    """From when there were two. Each of `said` is a time, a forecaster and a probability."""
    latest = {}
    for at, forecaster, probability in said:
        latest[forecaster] = probability
        if len(latest) > 1:
            yield at, pooled(latest.values()) or 0


def thinned(steps: list[Point], height: Callable[[Point], float]) -> list[Point]:
    """Of a long history, the ends, and the highest and the lowest point of each stretch."""
    if len(steps) <= MOST_MARKS:
        return steps
    length = -(-2 * len(steps) // MOST_MARKS)
    kept = {0, len(steps) - 1}
    for start in range(0, len(steps), length):
        stretch = range(start, min(start + length, len(steps)))
        kept |= {extreme(stretch, key=lambda at: height(steps[at])) for extreme in (min, max)}
    return [steps[at] for at in sorted(kept)]


def confidence_chart(hypothesis: Hypothesis, steps: list[ChartPoint], lines: list[Line]) -> Chart:
    is_thinned = max([len(steps), *(len(each.steps) for each in lines)]) > MOST_MARKS
    start, deadline, steps = (
        steps[0].at,
        hypothesis.deadline,
        thinned(steps, attrgetter("confidence")),
    )
    # One that only repeats the confidence would lie on top of it.
    if [each.probability for each in lines] == [hypothesis.confidence]:
        lines = []
    said = sorted(
        (s.created_at, n, s.probability) for n, each in enumerate(lines) for s in each.steps
    )
    pool = thinned(list(_pool_over_time(said)), itemgetter(1))
    lines = [replace(each, steps=thinned(each.steps, attrgetter("probability"))) for each in lines]
    times = [step.at for step in steps]
    moments = sorted(times + list({s.created_at for each in lines for s in each.steps} - {*times}))
    end = max(moments[-1], timezone.now()) if hypothesis.is_open else moments[-1]
    history = max((end - start).total_seconds(), 1)
    until_deadline = max((deadline - start).total_seconds(), 0) if deadline else 0
    if until_deadline > history * (1 + FAR):
        deadline, until_deadline = None, 0
    span = max(history, until_deadline)
    gap = min(GAP, WIDTH / 2 / len(moments))
    room = WIDTH - gap * len(moments)

    def x(seconds: float, marks_before: int) -> float:
        return round(LEFT + gap * marks_before + room * min(max(seconds / span, 0), 1), 2)

    def x_at(moment: datetime, ties_before: int = 0) -> float:
        return x((moment - start).total_seconds(), bisect_left(moments, moment) + ties_before)

    def stairs(points: list[tuple[float, float]]) -> str:
        steps = "".join(f"H{across}V{down}" for across, down in points[1:])
        return f"M{points[0][0]},{points[0][1]}{steps}H{x(history, len(moments))}" if points else ""

    marks = [
        Mark(step, x_at(step.at, index - bisect_left(times, step.at)), _y(step.confidence))
        for index, step in enumerate(steps)
    ]
    own = [[(x_at(s.created_at), _y(s.probability)) for s in each.steps] for each in lines[:LINES]]
    return Chart(
        marks,
        stairs([(mark.x, mark.y) for mark in marks]),
        [OwnLine(lines[n].created_by, n, stairs(each), *each[0]) for n, each in enumerate(own)],
        stairs([(x_at(at), _y(level)) for at, level in pool]),
        lines,
        max(end, deadline or end),
        x(until_deadline, bisect_right(moments, deadline)) if deadline else None,
        [(level, _y(level)) for level in (1, 0.75, 0.5, 0.25, 0)],
        is_thinned,
    )
