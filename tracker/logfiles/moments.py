"""From a time as it is written to seconds since 1970."""

import re
from contextlib import suppress
from datetime import UTC, datetime, tzinfo
from functools import lru_cache

from tracker.logfiles.formats import MONTHS
from tracker.logfiles.zones import zone_named
from tracker.method.periods import Period

HOUR, DAY = 3_600, 86_400
# From 2001 on. Anything smaller is a duration or a count.
_EPOCHS = Period(1e9, 1e10)
_OF_THE_MINUTE = ("year", "month", "day", "one", "other", "hour", "minute", "half", "zone")


class Undated(str):
    """Why a line has no time that can be relied on, and what setting would help."""


NO_TIME = Undated(
    "no date and time in a known form. "
    "If it has both, give the source a --time-format or --time-field"
)
_DAY_OR_MONTH = Undated(
    "a date whose day and month could be swapped. Give the source --time-format"
)
_REPEATED = Undated("a time in the hour that the clocks repeated. Move the period's end out of it")


def of_epoch(number: float) -> float | None:
    """It may count seconds, or any thousandth of them."""
    scaled = (number / scale for scale in (1, 1e3, 1e6, 1e9))
    return next((each for each in scaled if _EPOCHS.holds(each)), None)


def seconds_past_the_minute(stamp: re.Match[str]) -> float:
    parts = stamp.groupdict()
    return float(f"{parts.get('second') or 0}.{parts.get('fraction') or 0}")


class Calendar:
    """Supplies what a written time leaves out: its zone, its year, and which figure is the day."""

    def __init__(self, zone: tzinfo | None, latest: float, period: Period) -> None:
        self.zone, self.period = zone, period
        # A time with no year gets the last one that puts it before this.
        self.latest = min(latest, period.end + 180 * DAY) + DAY
        self.is_day_first: bool | None = None
        self.assumed_utc = False
        self._minute = lru_cache(4_096)(self._start_of_minute)

    def learn_order(self, stamp: re.Match[str]) -> None:
        if "one" in stamp.re.groupindex and max(int(stamp["one"]), int(stamp["other"])) > 12:
            self.is_day_first = int(stamp["one"]) > 12
            self._minute.cache_clear()

    def moment_of(self, stamp: re.Match[str]) -> float | Undated:
        parts = stamp.groupdict()
        if epoch := parts.get("epoch"):
            return of_epoch(float(epoch)) or NO_TIME
        start = self._minute(*map(parts.get, _OF_THE_MINUTE))
        if isinstance(start, Undated):
            return start
        return start + float(f"{parts.get('second') or 0}.{parts.get('fraction') or 0}")

    def _start_of_minute(self, *written: str | None) -> float | Undated:
        year, month, day, one, other, hour, minute, half, zone = (each or "" for each in written)
        if one:
            is_clear = max(int(one), int(other)) > 12 or int(one) == int(other)
            is_day_first = int(one) > 12 if is_clear else self.is_day_first
            if is_day_first is None:
                return _DAY_OR_MONTH
            day, month = (one, other) if is_day_first else (other, one)
        month_number = int(month) if month.isdigit() else MONTHS.index(month.lower()) + 1
        hours = int(hour) % 12 + 12 * (half.lower() == "pm") if half else int(hour)
        last_year = datetime.fromtimestamp(self.latest, UTC).year
        years = [int(year) + 2000 * (len(year) == 2)] if year else range(last_year, 1970, -1)
        for each in years:
            with suppress(ValueError, OverflowError):
                wall = datetime(each, month_number, int(day), hours, int(minute), tzinfo=UTC)
                if year or wall.timestamp() <= self.latest:
                    return self._in_zone(wall, zone.strip())
        return NO_TIME

    def _in_zone(self, wall: datetime, name: str) -> float | Undated:
        self.assumed_utc |= not (name or self.zone)
        zone = zone_named(name, wall, self.zone) if name else self.zone or UTC
        if zone is None:
            own = f"isn't a name of the source's --zone, {self.zone}"
            unclear = own if self.zone else "names several zones. Give the source its --zone"
            return Undated(f"a time in {name}, which {unclear}")
        first, second = (wall.replace(tzinfo=zone, fold=fold).timestamp() for fold in (0, 1))
        if first < second:
            either = Period(first, second + 60)
            if self.period.overlaps(either) and not self.period.contains(either):
                return _REPEATED
        return first
