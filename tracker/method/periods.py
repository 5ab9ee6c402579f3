"""Stretches of time, as seconds since 1970, and whether what was read covers one."""

import math
from collections.abc import Iterable
from datetime import UTC, datetime
from typing import NamedTuple, Self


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


def first_gap(period: Period, covered: Iterable[Period], slack: float) -> Period | None:
    """The first stretch of `period`, longer than `slack`, that none of `covered` reaches."""
    reached = period.start
    for each in sorted(each for each in covered if each.overlaps(period)):
        if each.start - reached > slack:
            return Period(reached, each.start)
        reached = max(reached, each.end)
    return Period(reached, period.end) if period.end - reached > slack else None
