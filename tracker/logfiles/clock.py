"""When each line of one file was written."""

import re
from dataclasses import dataclass
from functools import lru_cache

from tracker.logfiles.blocks import Block
from tracker.logfiles.formats import BARE_EPOCH, FORMATS, compile_format
from tracker.logfiles.moments import (
    HOUR,
    NO_TIME,
    Calendar,
    Undated,
    of_epoch,
    seconds_past_the_minute,
)
from tracker.logfiles.text import Entry, entry_of, fields_of, value_in, without_colour
from tracker.method.periods import Period
from tracker.method.times import find_zone

# None means that the line has no time of its own, and goes with the one before.
Dated = float | Undated | None
Stamp = re.Match[str] | float | Undated | None

TIME_FIELDS = (
    *("@timestamp", "timestamp", "time", "ts", "asctime", "__REALTIME_TIMESTAMP", "@t", "t.$date"),
    *("t", "T", "Timestamp", "Time", "datetime", "date", "timeMillis", "instant.epochSecond"),
    *("timeUnixNano", "record.time.timestamp", "time_iso8601", "time_local", "start_time"),
    *("StartUTC", "eventTime", "requestReceivedTimestamp", "logged_at", "log_time", "_time"),
)
_HEAD_CHARS = 200
_SAMPLE_LINES = 300
_LEVEL = r"(?i:trace|debug|info|notice|warn(?:ing)?|err(?:or)?|crit(?:ical)?|fatal|severe)"
_TIME_KEY = r"(?i:@?t(?:s|ime|imestamp)?|asctime|datetime)|date|audit"
# What stands before a time that a message merely mentions.
_MESSAGE = re.compile(
    r"(?<![\w=./-])[a-z]{2,} [a-z]{2,}(?![\w=./-])|\w(?:Error|Exception)\b"
    r"|(?i:\b(?:at|on|since|until|before|after|from|to|by|is|was|for|of|expire[sd]))\W*$"
    rf"""|(?<![\w@-])(?!(?:{_TIME_KEY}|{_LEVEL})\b)[\w-]+(?:["']?(?:=|: |":)["'(]?|\(["']?)$"""
)
_NAMED_TIME = re.compile(rf"""(?:\b(?:{_TIME_KEY})[=(]"?|- \[)$""")
_PADDED_LEVEL = re.compile(rf" {{1,2}}(?:\[?{_LEVEL}\W*)?")
_HAS_FIGURES = re.compile(r"\d[:.]\d|\d{6}|\d\d\D\d\d")
_LIKE_A_TIME = re.compile(
    r"\d\d?[:h]\d\d(?!\d)|^\W?\d{6}|^\W?\d\d?[./-]\d\d?[./-]\d\d\b|^\[ *\d+\.\d+\]"
)


@dataclass(frozen=True)
class TimeSettings:
    zone: str | None = None
    time_format: str | None = None
    time_field: str | None = None


@lru_cache(1_024)
def _is_header(before: str) -> bool:
    """Whether a time that follows this text is the line's own."""
    if before[:1].isspace():
        return bool(_PADDED_LEVEL.fullmatch(before))
    return bool(_NAMED_TIME.search(before)) or not _MESSAGE.search(before)


def _follows_a_time(stamp: re.Match[str]) -> bool:
    """Then it may only be quoted, by a line of another format."""
    return bool(stamp.start() and _LIKE_A_TIME.search(stamp.string, 0, stamp.start()))


class Clock:
    def __init__(
        self, settings: TimeSettings, modified_at: float, period: Period, first_lines: list[str]
    ) -> None:
        zone = find_zone(settings.zone) if settings.zone else None
        self.calendar = Calendar(zone, modified_at, period)
        self._named_field = settings.time_field
        self._fields = [*filter(None, [settings.time_field]), *TIME_FIELDS]
        self._own = compile_format(settings.time_format) if settings.time_format else None
        self._formats = [*filter(None, [self._own]), *FORMATS]
        self._last: re.Pattern[str] | None = None
        self._takes_any_time = False
        # Each way of writing the time that has been met.
        self.found: dict[str, None] = {}
        stamps = [self._stamp_of(line) for line in first_lines[:_SAMPLE_LINES]]
        if not any(isinstance(each, re.Match | float) for each in stamps):
            self._takes_any_time = True
            self._formats.append(BARE_EPOCH)
        if any(isinstance(each, re.Match) and "one" in each.re.groupindex for each in stamps):
            for stamp in map(self._stamp_of, first_lines):
                if isinstance(stamp, re.Match):
                    self.calendar.learn_order(stamp)

    def time_of(self, line: str) -> Dated:
        return self._moment(self._stamp_of(line))

    def read(self, line: str) -> tuple[Dated, Entry | str]:
        """Also what the line says: its JSON object, or else its text without the time."""
        if entry := entry_of(line):
            return self._moment(self._in_fields(entry)), entry
        stamp = self._in_text(line := without_colour(line))
        if isinstance(stamp, re.Match) and line.startswith(stamp.string):
            line = line[: stamp.start()] + line[stamp.end() :]
        return self._moment(stamp), line

    def span_of(self, block: Block) -> Period | None:
        """The minute or hour that all its lines are in, where counting one string shows it."""
        first, last = self._stamp_of(block.line(0)), self._stamp_of(block.last_line)
        if not (isinstance(first, re.Match) and isinstance(last, re.Match)):
            return None
        parts = first.groupdict()
        if first.re is not last.re or first.re is self._own or parts.get("half", "epoch"):
            return None
        for unit, seconds in (("minute", 60), ("hour", HOUR)):
            shared = first.string[first.start() : first.end(unit)]
            is_at_both_ends = last.string.startswith(shared, last.start())
            if is_at_both_ends and block.text.count(shared) == block.line_count:
                starts = [self._start_of(stamp, unit) for stamp in (first, last)]
                return Period(min(starts), max(starts) + seconds) if all(starts) else None
        return None

    def _start_of(self, stamp: re.Match[str], unit: str) -> float:
        moment = self.calendar.moment_of(stamp)
        minutes = int(stamp["minute"]) if unit == "hour" else 0
        is_known = isinstance(moment, float)
        return is_known and float(moment) - seconds_past_the_minute(stamp) - 60 * minutes

    def _moment(self, stamp: Stamp) -> Dated:
        return self.calendar.moment_of(stamp) if isinstance(stamp, re.Match) else stamp

    def _stamp_of(self, line: str) -> Stamp:
        entry = entry_of(line)
        return self._in_fields(entry) if entry else self._in_text(without_colour(line))

    def _in_fields(self, entry: Entry) -> Stamp:
        for name in self._fields:
            if (value := value_in(entry, name)) is not None and (stamp := self._in_value(value)):
                self.found[f"the field {name}"] = None
                return stamp
        return NO_TIME

    def _in_value(self, value: object) -> Stamp:
        if isinstance(value, int | float):
            return of_epoch(value) if abs(value) < 1e20 else None
        if not isinstance(value, str):
            return None
        value = value[:_HEAD_CHARS].lstrip("[")
        patterns = filter(None, (self._own, self._last, *FORMATS, BARE_EPOCH))
        if stamp := next(filter(None, (each.match(value) for each in patterns)), None):
            self._last = stamp.re
        return stamp

    def _is_its_own(self, stamp: re.Match[str]) -> bool:
        before = stamp.string[: stamp.start()]
        return not before or _is_header(before) or (self._takes_any_time and before[0] > " ")

    def _in_text(self, line: str) -> Stamp:
        if self._named_field and (value := fields_of(line).get(self._named_field)):
            return self._in_fields({self._named_field: value})
        head = line[:_HEAD_CHARS]
        likeliest = self._own or self._last
        stamp = likeliest.search(head) if likeliest else None
        if stamp and self._is_its_own(stamp) and (self._own or not _follows_a_time(stamp)):
            self.found.setdefault(FORMATS.get(stamp.re, "the source's own format"))
            return stamp
        if head.startswith(("\t", "   ")) or not _HAS_FIGURES.search(head):
            return None
        stamps = [s for each in self._formats for s in each.finditer(head) if self._is_its_own(s)]
        if stamps:
            stamp = min(stamps, key=lambda each: (each.re is BARE_EPOCH, each.start()))
            self._last = stamp.re
            self.found[FORMATS.get(stamp.re, "seconds since 1970")] = None
            return stamp
        unknown = _LIKE_A_TIME.search(head[:40])
        is_unknown = unknown and head[0] > " " and not _MESSAGE.search(head[: unknown.start()])
        has_known = any(each.search(head) for each in FORMATS)
        return NO_TIME if is_unknown and not has_known else None
