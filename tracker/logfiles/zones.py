"""The zone that follows a time: an offset, an abbreviation or a name."""

import re
from datetime import datetime, timedelta, timezone, tzinfo

from tracker.method.times import find_zone

_HOURS = {
    0: "Z UT UTC GMT WET",
    1: "CET MET MEZ WEST WAT BST",
    2: "CEST MEST MESZ EET SAST",
    3: "EEST MSK TRT EAT IDT",
    3.5: "IRST",
    5: "PKT",
    5.75: "NPT",
    7: "ICT WIB",
    8: "SGT HKT AWST MYT PHT WITA",
    9: "JST KST",
    9.5: "ACST",
    10: "AEST",
    10.5: "ACDT",
    11: "AEDT",
    12: "NZST",
    13: "NZDT",
    -2.5: "NDT",
    -3: "BRT ADT UYT",
    -3.5: "NST",
    -4: "EDT",
    -5: "EST CDT",
    -6: "MDT",
    -7: "MST PDT",
    -8: "PST AKDT",
    -9: "AKST",
    -10: "HST",
}
_OFFSETS = {name: hours for hours, names in _HOURS.items() for name in names.split()}
# Each has several meanings, or is also a word. Only the source's own zone can settle it.
_UNCLEAR = "CST IST AST GST SST AMT ECT ART CAT COT PET VET BOT CLT CLST BRST PYT WIT BDT AZT UZT"
_NAMES = "|".join(sorted([*_OFFSETS, *_UNCLEAR.split()], key=len, reverse=True))
_AREAS = "Africa|America|Asia|Atlantic|Australia|Etc|Europe|Indian|Pacific|US"
# After a space, a bare "-12" could be a count, so it has to stand alone and be a real offset.
ZONE = (
    r"(?: ?(?:GMT|UTC)[+-]\d\d?(?::?\d\d)?| ?[+-](?:0\d|1[0-4])(?::?(?:00|30|45))?"
    rf"| ?(?:{_AREAS})/[\w/+-]+| ?(?:{_NAMES}))(?![\w/])"
)
_OFFSET = re.compile(r"(?:GMT|UTC)?([+-])(\d\d?):?(\d\d)?")


def zone_named(name: str, wall: datetime, own: tzinfo | None) -> tzinfo | None:
    """None if it is unclear. `own` is the source's zone, whose abbreviations come first."""
    if found := _OFFSET.fullmatch(name):
        offset = timedelta(hours=int(found[2]), minutes=int(found[3] or 0))
        return timezone(-offset if found[1] == "-" else offset)
    for local in (wall.replace(tzinfo=own, fold=fold) for fold in (0, 1)):
        if local.tzname() == name:
            return timezone(local.utcoffset() or timedelta())
    if name in _OFFSETS:
        return timezone(timedelta(hours=_OFFSETS[name]))
    if "/" in name:
        return find_zone(name)
    # Where the zone database has only a number, such as -03, it can't contradict the name.
    return own if (wall.replace(tzinfo=own).tzname() or "A")[0] in "+-" else None
