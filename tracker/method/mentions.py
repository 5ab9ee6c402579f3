"""Finding `@name` in a comment. A name may hold spaces, so each mention has several readings."""

import re

from tracker.method import limits

MOST_MENTIONS = 50
_MOST_WORDS = 8
_CODE = re.compile(r"```.*?```|`[^`\n]*`", re.DOTALL)
# Not the middle of an address or a path.
_MENTION = re.compile(r"(?<![\w@/.+-])@(?=\S)")
# `@ada.` ends after "ada", and `@ada.lee` or `@ada-2` doesn't.
_END_OF_NAME = re.compile(r"(?<=\S)(?![\w]|[-.@+/]\w)")


def mentions_in(text: str) -> list[list[str]]:
    """For each mention, the names that it could mean, the longest first."""
    prose = _CODE.sub(" ", text)
    readings = []
    for mention in list(_MENTION.finditer(prose))[:MOST_MENTIONS]:
        line = prose[mention.end() : mention.end() + limits.NAME_CHARS + 1].splitlines()[0]
        ends = [end.start() for end in _END_OF_NAME.finditer(line)][:_MOST_WORDS]
        if ends:
            readings.append([line[:end] for end in reversed(ends)])
    return readings
