"""Confidence over time. x is a percentage of the width, so text keeps its size on any screen."""

from dataclasses import dataclass
from datetime import datetime

from django.utils import timezone

from tracker.models import Hypothesis
from tracker.queries.events import ChartPoint

TOP, HEIGHT = 12, 130
LEFT, WIDTH = 1.5, 97.0
# The least room between two marks, so that a burst of findings doesn't pile into one.
GAP = 3.0
# A deadline further off than this many times the history would squash it, so it is only named.
FAR = 3


@dataclass
class Mark:
    step: ChartPoint
    x: float
    y: float


@dataclass
class Chart:
    marks: list[Mark]
    line: str
    end: datetime
    deadline_x: float | None
    gridlines: list[tuple[float, float]]


def _y(confidence: float) -> float:
    return round(TOP + HEIGHT * (1 - confidence), 1)


def confidence_chart(hypothesis: Hypothesis, steps: list[ChartPoint]) -> Chart:
    start, deadline = steps[0].at, hypothesis.deadline
    end = max(steps[-1].at, timezone.now()) if hypothesis.is_open else steps[-1].at
    history = max((end - start).total_seconds(), 1)
    until_deadline = max((deadline - start).total_seconds(), 0) if deadline else 0
    if until_deadline > history * (1 + FAR):
        deadline, until_deadline = None, 0
    span = max(history, until_deadline)
    gap = min(GAP, WIDTH / 2 / len(steps))
    room = WIDTH - gap * len(steps)

    def x(seconds: float, marks_before: int) -> float:
        return round(LEFT + gap * marks_before + room * min(max(seconds / span, 0), 1), 2)

    marks = [
        Mark(step, x((step.at - start).total_seconds(), index), _y(step.confidence))
        for index, step in enumerate(steps)
    ]
    line = f"M{marks[0].x},{marks[0].y}" + "".join(f"H{m.x}V{m.y}" for m in marks[1:])
    return Chart(
        marks,
        f"{line}H{x(history, len(steps))}",
        max(end, deadline or end),
        x(until_deadline, sum(step.at <= deadline for step in steps)) if deadline else None,
        [(level, _y(level)) for level in (1, 0.75, 0.5, 0.25, 0)],
    )
