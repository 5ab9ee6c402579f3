"""SQLite has no type for times, and compares their text. Here it compares the times themselves."""

import re
import time
from contextlib import suppress
from datetime import UTC, datetime
from functools import lru_cache
from typing import Any

from tracker.investigator.sources.sql_text import masked
from tracker.logfiles.clock import Clock, TimeSettings
from tracker.logfiles.moments import DAY, of_epoch
from tracker.method.errors import CouldNotCheck
from tracker.method.periods import Period
from tracker.method.times import find_zone
from tracker.models import Source

_JULIAN_DAYS, _JULIAN_1970 = Period(2_400_000, 2_500_000), 2_440_587.5
_COLUMN = r"(?:`[^`]*`|[A-Za-z_]\w*)(?:\.(?:`[^`]*`|\w+))*"
_CALL = r"\w*\((?:[^()]|\((?:[^()]|\((?:[^()]|\([^()]*\))*\))*\))*\)"
_OPERAND = rf"(?:(?!(?:NOT|AND|OR|WHERE|ON|WHEN)\(){_CALL}|{_COLUMN}|'[^']*'|:\w+|[\d.]+)"
_COMPARISON = re.compile(
    rf"(?<![\w.`:'])(?P<a>{_OPERAND})(?:\s*(?:<=|>=|<(?!>)|>)\s*(?P<b>{_OPERAND})"
    rf"|\s+(?:NOT\s+)?BETWEEN\s+(?P<c>{_OPERAND})\s+AND\s+(?P<d>{_OPERAND}))(?![\w.(`])",
    re.IGNORECASE,
)
_IS_A_TIME = re.compile(
    r":(?:since|until)$|'\d{4}-\d\d-\d\d[^']*'$|(?:datetime|unixepoch|julianday)\(", re.IGNORECASE
)
_READS_A_COLUMN = re.compile(
    rf"\b(?:(?:datetime|date|time|unixepoch|julianday)\(|strftime\(\s*'[^']*'\s*,)\s*"
    rf"(?P<column>{_COLUMN})(?P<unit>\s*,\s*'(?: {{9}}| {{4}})')?(?=\s*[,)])",
    re.IGNORECASE,
)
_GIVES_UTC = re.compile(
    r"(?i)\b(?:datetime|date|time|unixepoch|julianday|strftime)\(|\bCURRENT_|:\w|^[\d.]+$"
)
_ARITHMETIC = tuple("+-*/%|>")
_BARE_BOUND = re.compile(r"(?<![(,\s])\s*:(?:since|until)\b")


class Times:
    """The functions that a rewritten statement calls."""

    def __init__(self, source: Source) -> None:
        self._zone = (source.zone and find_zone(source.zone)) or UTC
        settings = TimeSettings(source.zone, source.time_format)
        self._clock = Clock(settings, time.time(), Period.between(None, None), [])
        self.met_unreadable = False
        self.stored = lru_cache(4_096)(self._stored)

    def _stored(self, value: Any, zone: Any = None) -> float | None:
        """Seconds since 1970, from any spelling. Text with no zone is in the source's."""
        if isinstance(value, int | float):
            is_julian = _JULIAN_DAYS.holds(value)
            return round((value - _JULIAN_1970) * DAY, 3) if is_julian else of_epoch(value)
        if not isinstance(value, str):
            return None
        if not value.isdigit():
            with suppress(ValueError, OverflowError):
                moment = datetime.fromisoformat(value)
                return moment.replace(tzinfo=moment.tzinfo or zone or self._zone).timestamp()
        read = self._clock.time_of(value)
        return read if isinstance(read, float) else None

    def instant(self, value: Any, is_stored: int) -> Any:
        """What SQLite's own functions give is in UTC. A plain number is left as it is."""
        moment = self.stored(value, None if is_stored else UTC)
        if moment is None and value not in (None, "", 0):
            self.met_unreadable |= bool(is_stored) or not isinstance(value, int | float)
            return value
        return moment

    def utc_text(self, value: Any) -> str | None:
        moment = self.instant(value, True)
        if not isinstance(moment, float) or self.stored(value, None) is None:
            return None
        return datetime.fromtimestamp(moment, UTC).replace(tzinfo=None).isoformat(" ")


def _as_instant(operand: str) -> str:
    if simple := re.fullmatch(rf"(?i:datetime|unixepoch|julianday)\(\s*({_COLUMN})\s*\)", operand):
        operand = simple[1]
    return f"instant({operand}, {int(not _GIVES_UTC.search(masked(operand)))})"


def _time_operands(statement: str) -> list[tuple[int, int]]:
    """Where each operand is, in the comparisons that have a time on one side."""
    code, spans, start = masked(statement), [], 0
    while found := _COMPARISON.search(code, start):
        own = [found.span(name) for name in "abcd" if found[name]]
        is_whole = not (
            code[: found.start()].rstrip().endswith(_ARITHMETIC)
            or code[found.end() :].lstrip().startswith(_ARITHMETIC)
        )
        is_of_times = any(_IS_A_TIME.match(statement[a:b]) for a, b in own)
        is_of_a_part = any(
            re.match(r"(?i)strftime\(\s*'(?!%s'|%Y-%m-%d)", statement[a:b]) for a, b in own
        )
        if is_whole and is_of_times and not is_of_a_part:
            spans += own
            start = found.end()
        else:
            # There may be another inside it, in a subquery.
            start = found.start() + 1
    return spans


def comparing_times(statement: str) -> str:
    """The statement, reading each stored time by its meaning, whatever its spelling."""
    spans = _time_operands(statement)
    if not (spans or ":since" in masked(statement) or ":until" in masked(statement)):
        return statement
    for start, end in reversed(spans):
        statement = statement[:start] + _as_instant(statement[start:end]) + statement[end:]
    for found in reversed(list(_READS_A_COLUMN.finditer(masked(statement)))):
        unit = statement[slice(*found.span("unit"))].lower()
        end = found.end("unit" if "unixepoch" in unit or "auto" in unit else "column")
        column = statement[slice(*found.span("column"))]
        statement = f"{statement[: found.start('column')]}utc_text({column}){statement[end:]}"
    if _BARE_BOUND.search(masked(statement)):
        raise CouldNotCheck("on SQLite, compare it directly, like created_at >= :since.")
    return statement
