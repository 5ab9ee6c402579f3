"""Reading the times people send, which may lack a zone or a time of day."""

import re
from datetime import UTC, date, datetime, time, timedelta, tzinfo
from typing import Annotated, Any
from zoneinfo import ZoneInfo

from pydantic import PlainSerializer, PlainValidator, WithJsonSchema

from tracker.method.fields import BlankIsUnset

END_OF_DAY = time(23, 59, 59)
# Wide enough for any record, narrow enough that no change of zone overflows.
FIRST_YEAR, LAST_YEAR = 1000, 9000


def _spills_over_in_utc(moment: date) -> bool:
    """The first or last day of the range can lie just outside it once it is given back in UTC."""
    day = moment.year, moment.month, moment.day
    is_utc = isinstance(moment, datetime) and moment.tzinfo == UTC
    return is_utc and day in ((FIRST_YEAR - 1, 12, 31), (LAST_YEAR + 1, 1, 1))


def parse_moment(value: Any) -> date:
    """A date, or a datetime with or without a zone, from ISO 8601."""
    if isinstance(value, str):
        # An unescaped + in a query string arrives as a space.
        text = re.sub(r"(T[\d:.]+) (\d\d:?\d\d)$", r"\1+\2", value.strip().upper())
        try:
            value = date.fromisoformat(text) if len(text) <= 10 else datetime.fromisoformat(text)
        except ValueError:
            value = None
    if not isinstance(value, date):
        raise ValueError("Give an ISO 8601 date or time, like 2027-03-01 or 2027-03-01T09:30:00Z")
    if not (FIRST_YEAR <= value.year <= LAST_YEAR or _spills_over_in_utc(value)):
        raise ValueError(f"Give a year from {FIRST_YEAR} to {LAST_YEAR}")
    return value


def as_instant(moment: date, zone: tzinfo, time_of_day: time = time.min) -> datetime:
    """Pin a moment to UTC, taking what it leaves out from `zone` and `time_of_day`."""
    instant = moment if isinstance(moment, datetime) else datetime.combine(moment, time_of_day)
    return instant.replace(tzinfo=instant.tzinfo or zone).astimezone(UTC)


def as_deadline(moment: date, zone: tzinfo) -> datetime:
    return as_instant(moment, zone, END_OF_DAY)


def end_of(moment: date, zone: tzinfo) -> datetime:
    """For the end of a period, where a date takes in its last second whole."""
    return as_instant(moment, zone, time.max)


def is_ahead_of_day(moment: datetime, deadline: datetime, zone: tzinfo) -> bool:
    """Before the deadline's own day. One that ends a day may have been set in another zone."""
    if deadline.second == END_OF_DAY.second:
        return deadline - moment >= timedelta(days=1)
    return moment.astimezone(zone).date() < deadline.astimezone(zone).date()


def find_zone(name: str) -> ZoneInfo | None:
    try:
        return ZoneInfo(name)
    except (KeyError, ValueError, OSError):
        return None


Moment = Annotated[
    date,
    PlainValidator(parse_moment),
    # Left to itself, pydantic warns that a datetime is not the date it expected.
    PlainSerializer(lambda moment: moment),
    WithJsonSchema(
        {"anyOf": [{"type": "string", "format": "date-time"}, {"type": "string", "format": "date"}]}
    ),
]
OptionalMoment = Annotated[Moment | None, BlankIsUnset]
