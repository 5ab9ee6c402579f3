"""The ways in which logs write a time. Every pattern names its parts alike."""

import re

from tracker.logfiles.zones import ZONE

MONTHS = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"]
_YEAR, _SHORT_YEAR = r"(?P<year>(?:19|2\d)\d\d)", r"(?P<year>\d\d)"
_MONTH, _DAY = r"(?P<month>\d\d?)", r"(?P<day>\d\d?)"
_NAME = rf"(?P<month>(?i:{'|'.join(MONTHS)}))[a-z]*"
_MONTH_DAY = r"(?P<month>[01]\d)(?P<day>[0-3]\d)"
_WEEKDAY = r"(?P<weekday>Mon|Tue|Wed|Thu|Fri|Sat|Sun)[a-z]*,?"
_FRACTION = r"(?:[.,:](?P<fraction>\d+))?"
_HALF = r"\s?(?P<half>[AaPp][Mm])\b"
_AFTER = rf"{_FRACTION}(?:{_HALF})?(?P<zone>{ZONE})?"
_CLOCK = rf"(?P<hour>\d\d?):(?P<minute>\d\d?):(?P<second>\d\d?){_AFTER}"
_LOOSE_CLOCK = rf"(?P<hour>\d\d?)[:.](?P<minute>\d\d)(?:[:.](?P<second>\d\d))?{_AFTER}"
_PACKED_CLOCK = rf"(?P<hour>[0-2]\d):?(?P<minute>[0-5]\d):?(?P<second>[0-5]\d){_AFTER}"
_EPOCH = r"(?P<epoch>[12]\d{9}(?:\d{3}){0,3}(?:\.\d+)?)\b"

_PATTERNS = {
    "ISO 8601": rf"(?<!\d){_YEAR}[-/.]{_MONTH}[-/.]{_DAY}(?:[T_:@-]|,? +|[,\t]| - | time=)"
    + _LOOSE_CLOCK,
    "access log": rf"(?:{_WEEKDAY} )?\b{_DAY}[-/ ]{_NAME}[-/ ]{_YEAR}[: ]{_CLOCK}",
    "month, day, year": rf"(?:{_WEEKDAY} )?\b{_NAME} +{_DAY},? {_YEAR},?(?: @| at)? {_CLOCK}",
    "syslog": rf"(?:{_WEEKDAY} )?\b{_NAME}[ -]+{_DAY},? {_CLOCK}(?(weekday)(?: {_YEAR})?)",
    "klog": rf"\b[IWEF]{_MONTH_DAY} {_CLOCK}",
    "packed date": rf"(?<!\d){_YEAR}{_MONTH_DAY}[T _-]{_CLOCK}",
    "packed date and time": rf"(?<!\d){_YEAR}{_MONTH_DAY}[T _-]{_PACKED_CLOCK}",
    "day.month.year": rf"(?<![\d.]){_DAY}\.{_MONTH}\.{_YEAR},? {_CLOCK}",
    "day and month in figures": r"(?<![\d/-])(?P<one>\d\d?)[/-](?P<other>\d\d?)[/-]"
    + rf"{_YEAR}(?:[:-]|,? ){_CLOCK}",
    "Spark": rf"^{_SHORT_YEAR}/{_MONTH}/{_DAY} {_CLOCK}(?= (?:INFO|WARN|ERROR|DEBUG|FATAL) )",
    "Hadoop": rf"^{_SHORT_YEAR}{_MONTH_DAY} {_PACKED_CLOCK}\b",
    "month and day": rf"^\[?(?P<month>0\d|1[0-2])[-.](?P<day>[0-3]\d) {_CLOCK}",
    "seconds since 1970": rf"(?<=[=(]){_EPOCH}",
}
FORMATS = {re.compile(pattern): name for name, pattern in _PATTERNS.items()}
# Any id could look like this, so it is tried only where nothing else dates a file.
BARE_EPOCH = re.compile(rf"(?<![\w.]){_EPOCH}")

_DIRECTIVES = {
    "%Y": _YEAR,
    "%y": _SHORT_YEAR,
    "%m": _MONTH,
    "%b": _NAME,
    "%B": _NAME,
    "%d": rf" ?{_DAY}",
    "%e": rf" ?{_DAY}",
    "%a": "[A-Za-z]+",
    "%A": "[A-Za-z]+",
    "%H": r"(?P<hour>\d\d?)",
    "%I": r"(?P<hour>\d\d?)",
    "%M": r"(?P<minute>\d\d)",
    "%S": r"(?P<second>\d\d)",
    "%f": r"(?P<fraction>\d+)",
    "%p": _HALF,
    "%z": f"(?P<zone>{ZONE})",
    "%Z": f"(?P<zone>{ZONE})",
    "%s": _EPOCH,
    "%%": "%",
}


def compile_format(text: str) -> re.Pattern[str]:
    """From strftime's directives, like `%d/%m/%y %H:%M:%S`."""
    pieces = re.findall(r"%.|.", text)
    if unknown := [each for each in pieces if each.startswith("%") and each not in _DIRECTIVES]:
        raise ValueError(f"{unknown[0]} is not one of {' '.join(_DIRECTIVES)}")
    source = r"(?<!\d)" + "".join(_DIRECTIVES.get(each) or re.escape(each) for each in pieces)
    if "%p" not in pieces and not {"%z", "%Z", "%s"} & set(pieces):
        source += rf"(?:{_HALF})?(?P<zone>{ZONE})?"
    try:
        pattern = re.compile(source)
    except re.error:
        raise ValueError("A time format names each part once") from None
    if not ("%s" in pieces or {"month", "day", "hour", "minute"} <= pattern.groupindex.keys()):
        raise ValueError("A time format needs a month, a day, an hour and a minute, or else %s")
    return pattern
