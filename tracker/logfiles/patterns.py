"""What a line has in common with others like it, once its numbers and ids are masked."""

import re
from enum import IntEnum
from functools import lru_cache
from typing import NamedTuple

from tracker.logfiles.text import Entry, message_in, request_in

PATTERN_CHARS = 200
LEVEL_FIELDS = (
    *("level", "severity", "severity_text", "severityText", "levelname", "log.level", "lvl"),
    *("level_name", "@l", "s", "Level", "LogLevel", "PRIORITY"),
)
ORIGIN_FIELDS = ("service", "service.name", "app", "application", "component", "SYSLOG_IDENTIFIER")
_STATUS_FIELDS = ("status", "status_code", "http.status_code", "http.status", "statusCode")
_ERROR_FIELDS = ("error", "err", "exception")

# Figures and long ids become zeros first, which is quick. Most lines then read as one seen before.
_ZEROS = str.maketrans("123456789", "0" * 9)
_LONG_ID = re.compile(r"[0a-f]{8}[0a-f-]*")
_VARIES = re.compile(
    r'\b(?!(?:msg|message|level|lvl|err|error|reason)=)(\w+=)(?:"[^"]*"|\S+)'
    r"|[\w.+-]+@[\w.-]+|\?\S+|\b[\w-]*0[\w.:-]*"
)
_STATUS = re.compile(r"\b(?:status(?:_code)?|code|HTTP)[ =:]+([1-5]\d\d)\b")
_ERROR = re.compile(
    r"(?i:\b(?:err(?:or)?|fatal|crit(?:ical)?|panic|severe|emerg)\b)"
    r"|Error\b|Exception\b"
)
_WARNING = re.compile(r"(?i)\bwarn(?:ing)?\b")


class Severity(IntEnum):
    ORDINARY = 0
    WARNING = 1
    ERROR = 2


# By one letter as in klog and MongoDB, and by number as in the journal, pino and bunyan.
_SHORT_LEVELS = dict.fromkeys(
    ["E", "F", "0", "1", "2", "3", "50", "60"], Severity.ERROR
) | dict.fromkeys(["W", "4", "40"], Severity.WARNING)


class LinePattern(NamedTuple):
    origin: str
    severity: Severity
    text: str
    status: str

    def __str__(self) -> str:
        return f"{self.text} (status {self.status})" if self.status else self.text


@lru_cache(256)
def _severity_of(text: str) -> Severity:
    if text in _SHORT_LEVELS:
        return _SHORT_LEVELS[text]
    error, warning = _ERROR.search(text), _WARNING.search(text)
    if error and not (warning and warning.start() < error.start()):
        return Severity.ERROR
    return Severity.WARNING if warning else Severity.ORDINARY


@lru_cache(8_192)
def _masked(zeroed: str) -> str:
    masked = _VARIES.sub(lambda found: f"{found[1] or ''}#", zeroed)
    return " ".join(masked.replace("[]", "").split())[:PATTERN_CHARS]


def _first(entry: Entry, names: tuple[str, ...]) -> str:
    for name in names:
        if name in entry and isinstance(value := entry[name], str | int):
            return str(value)[:PATTERN_CHARS]
    return ""


def _status_in(text: str) -> str:
    found = _STATUS.search(text)
    return found[1] if found else request_in(text).get("status", "")


def pattern_of(said: Entry | str, line: str, file: str) -> LinePattern:
    """`said` is what `Clock.read` gives for the line."""
    if isinstance(said, str):
        # klog's level is the first letter of its time.
        is_klog = line[1:5].isdigit() and line[:1] in "EFW"
        message, origin, level, status = said, file, line[:1] * is_klog, ""
    else:
        message = message_in(said) or " ".join(f"{name}={value}" for name, value in said.items())
        if error := _first(said, _ERROR_FIELDS):
            message = f"{message}: {error}"
        origin, level = _first(said, ORIGIN_FIELDS) or file, _first(said, LEVEL_FIELDS)
        status = _first(said, _STATUS_FIELDS)
    message = message[: 2 * PATTERN_CHARS]
    status = status if len(status) == 3 and status.isdigit() else _status_in(message)
    text = _masked(_LONG_ID.sub("0", message.translate(_ZEROS)))
    severity = Severity.ERROR if status.startswith("5") else _severity_of(level or text)
    return LinePattern(origin, severity, text, status)
