"""When a log line was written. A time with no zone is UTC."""

import json
import re
from contextlib import suppress
from datetime import UTC, datetime, timedelta

from tracker.investigator.sources.base import CouldNotCheck

_ISO = re.compile(
    r"\d{4}[-/]\d\d[-/]\d\d[T ]\d\d:\d\d:\d\d(?:[.,]\d+)?(?: ?[+-]\d\d:?\d\d\b|[+-]\d\d\b|Z)?"
)
_ACCESS_LOG = re.compile(r"\[(\d\d/\w{3}/\d{4}(?::\d\d){3} [+-]\d{4})\]")
_SYSLOG = re.compile(r"\w{3} [ \d]\d \d\d:\d\d:\d\d")
_NAMED_ZONE = re.compile(r" (?:[ECMP][SD]T|[CEW]ES?T|[BIJKH]ST|A[ECW][SD]T|NZ[SD]T|MSK|SGT|HKT)\b")
_JSON_FIELDS = ("@timestamp", "timestamp", "time", "ts", "asctime")
# A later date is part of the message, not the time of writing.
_HEAD_CHARS = 120


def _of_epoch(number: float) -> datetime:
    """Seconds, or any thousandth of them."""
    while number > 1e11:
        number /= 1000
    return datetime.fromtimestamp(number, UTC)


def _of_text(head: str, now: datetime) -> datetime | None:
    if found := _SYSLOG.match(head):
        # It has no year, and can't be far in the future.
        moment = datetime.strptime(f"{now.year} {found[0]} +0000", "%Y %b %d %H:%M:%S %z")
        return moment if moment < now + timedelta(days=1) else moment.replace(year=now.year - 1)
    if found := _ACCESS_LOG.search(head):
        return datetime.strptime(found[1], "%d/%b/%Y:%H:%M:%S %z")
    if found := _ISO.search(head):
        if _NAMED_ZONE.match(head, found.end()):
            raise CouldNotCheck(
                "its times name a zone, which is ambiguous. Log in UTC, or with an offset."
            )
        moment = datetime.fromisoformat(found[0].replace("/", "-"))
        return moment.replace(tzinfo=moment.tzinfo or UTC)
    return None


def time_of(line: str, before: datetime | None, now: datetime) -> datetime | None:
    """A line with no time, such as part of a stack trace, goes with the one `before`."""
    if line[:1].isspace():
        return before
    try:
        entry = json.loads(line, parse_constant=lambda _: None) if line.startswith("{") else None
    except (ValueError, RecursionError):
        entry = None
    with suppress(ValueError, OverflowError, OSError):
        if entry is None:
            return _of_text(line[:_HEAD_CHARS], now) or before
        stamp = next((entry[name] for name in _JSON_FIELDS if name in entry), None)
        if isinstance(stamp, int | float) and 0 < stamp < 1e20:
            return _of_epoch(stamp)
        return _of_text(stamp, now) if isinstance(stamp, str) else None
    return None
