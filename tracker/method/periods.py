"""Stretches of time, as seconds since 1970, and whether what was read covers one."""

import math
from collections.abc import Iterable
from datetime import UTC, datetime
from typing import NamedTuple, Self

# How much of a period may have no records at all, as a share of it or in usual gaps between them.
_SLACK_SHARE, _SLACK_GAPS = 0.05, 3
# Fewer records say nothing of how often they are due.
ENOUGH_FOR_A_RATE = 10


def in_utc(moment: float) -> str:
    return f"{datetime.fromtimestamp(moment, UTC):%Y-%m-%d %H:%M:%S} UTC"


class Period(NamedTuple):
    """Both ends belong to it, and either may be infinite."""

    start: float
    end: float

    @classmethod
    def between(cls, since: datetime | None, until: datetime | None) -> Self:
        return cls(
            since.timestamp() if since else -math.inf, until.timestamp() if until else math.inf
        )

    @classmethod
    def around(cls, periods: Iterable["Period"]) -> Self:
        starts, ends = zip(*periods, strict=True)
        return cls(min(starts), max(ends))

    @property
    def seconds(self) -> float:
        return self.end - self.start

    @property
    def has_a_limit(self) -> bool:
        return math.isfinite(self.start) or math.isfinite(self.end)

    def holds(self, moment: float) -> bool:
        return self.start <= moment <= self.end

    def contains(self, other: "Period") -> bool:
        return self.start <= other.start and other.end <= self.end

    def overlaps(self, other: "Period") -> bool:
        return self.start <= other.end and other.start <= self.end

    def __str__(self) -> str:
        return f"{in_utc(self.start).removesuffix(' UTC')} to {in_utc(self.end)}"


def _first_gap(period: Period, covered: Iterable[Period], slack: float) -> Period | None:
    """The first stretch of `period`, longer than `slack`, that none of `covered` reaches."""
    reached = period.start
    for each in sorted(each for each in covered if each.overlaps(period)):
        if each.start - reached > slack:
            return Period(reached, each.start)
        reached = max(reached, each.end)
    return Period(reached, period.end) if period.end - reached > slack else None


def unrecorded(
    period: Period, covered: list[Period], usual_gap: float, now: float
) -> Period | None:
    """The first stretch of a period that its records miss. With no end, it runs until now."""
    start, end = period.start, min(period.end, now)
    start = start if math.isfinite(start) else min(Period.around(covered).start, end - 1)
    end = max(end, start + 1)
    slack = max(_SLACK_SHARE * (end - start), _SLACK_GAPS * usual_gap)
    return _first_gap(Period(start, end), covered, slack)
