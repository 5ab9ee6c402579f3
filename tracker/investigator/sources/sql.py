"""One number from one SELECT, on PostgreSQL or SQLite."""

import re
from datetime import UTC

from tracker.investigator.sources import postgresql, sqlite
from tracker.investigator.sources.base import CouldNotCheck, Deadline, Measurement, only_number
from tracker.method.probes import Query
from tracker.models import Source

_BOUND = re.compile(r"(?<![:\w]):(since|until)\b")
_AS_TIME = re.compile(r"\b(?:datetime|unixepoch|julianday|strftime)\s*\(", re.IGNORECASE)


def _is_postgresql(source: Source) -> bool:
    return source.location.startswith(("postgres://", "postgresql://"))


def measure(source: Source, query: Query, deadline: Deadline) -> Measurement:
    def literal(found: re.Match[str]) -> str:
        if not (moment := getattr(query, found[1])):
            raise CouldNotCheck(f"the query uses :{found[1]}, which the probe doesn't give.")
        text = f"'{moment.astimezone(UTC):%Y-%m-%d %H:%M:%S}'"
        return f"({text}::timestamp AT TIME ZONE 'UTC')" if _is_postgresql(source) else text

    statement = _BOUND.sub(literal, query.query)
    # SQLite would compare the text of the times, and another spelling would count as none.
    if statement != query.query and not (_is_postgresql(source) or _AS_TIME.search(statement)):
        raise CouldNotCheck("on SQLite, write it like datetime(created_at) >= :since.")
    database = postgresql if _is_postgresql(source) else sqlite
    column, values = database.first_values(source, statement, deadline)
    value = only_number(values)
    is_ignored = (query.since or query.until) and statement == query.query
    note = "\nThe query uses neither :since nor :until." if is_ignored else ""
    return value, f"{column} = {values[0]}{note}"


def describe(source: Source, deadline: Deadline) -> list[str]:
    return (postgresql if _is_postgresql(source) else sqlite).tables(source, deadline)
