"""Finding a text however it was copied, and putting a marker in its place."""

import html
import re
from collections.abc import Iterator
from itertools import takewhile
from operator import eq
from string import ascii_lowercase
from typing import NamedTuple
from urllib.parse import unquote

import re2

from tracker.method.fields import UNSTORABLE
from tracker.method.names import PSEUDONYM

SHORTEST = 6
_MARKER = re.compile(rf"(\[redacted-[\w-]+\]|{PSEUDONYM}\d+)")
# A shorter beginning than these says too little about the rest, and would match other text.
_BEFORE_ELLIPSIS, _CUT_IN_A_WORD = 6, 12
_SEPARATOR = r"[\s+-]+"
_PLAIN = re.compile(rf"(?P<gap>{_SEPARATOR})|.", re.DOTALL)
_ESCAPED = re.compile(
    r"(?P<gap>(?:[\s+-]|\\+[nrt-]|%(?:20|0[9ad]|2[bd]))+)"
    r"|(?P<code>(?:\\+u[0-9a-f]{4})+)|(?P<percent>(?:%[0-9a-f]{2})+)|(?P<entity>&#?\w{2,8};)|.",
    re.DOTALL | re.IGNORECASE,
)
Span = tuple[int, int]


def _meaning(found: re.Match[str]) -> str:
    match found.lastgroup:
        case "gap":
            return " "
        case "code":
            return bytes.fromhex(re.sub(r"(?i)\\+u", "", found[0])).decode("utf-16-be", "replace")
        case "percent":
            return unquote(found[0])
        case "entity":
            return html.unescape(found[0])
    return found[0]


class Reading(NamedTuple):
    """Text without its case, spacing and backslashes, and where each character came from."""

    text: str
    spans: list[Span]

    @classmethod
    def of(cls, text: str, units: re.Pattern[str] = _PLAIN) -> "Reading":
        characters = [
            (character, found.span())
            for found in units.finditer(text)
            for character in _meaning(found).casefold()
            if character != "\\"
        ]
        return cls("".join(each for each, _ in characters), [span for _, span in characters])


class Eraser:
    """Another spelling gets a letter after its marker, so that two names never become one."""

    def __init__(self, text: str, marker: str) -> None:
        self.text, self.marker = text, marker
        self._markers = {text: marker}

    @property
    def anchor(self) -> str:
        """What every copy holds, whatever its case. The database looks for this first."""
        return max(re.findall(r"[A-Za-z0-9]*", self.text[:SHORTEST]), key=len)

    def spans_in(self, text: str) -> Iterator[Span]:
        raise NotImplementedError

    def _marker_for(self, found: str) -> str:
        if Reading.of(found).text != Reading.of(self.text).text or "\\" in found:
            return self.marker
        others = len(self._markers)
        letter = ascii_lowercase[others] if others < len(ascii_lowercase) else f"-{others}"
        return self._markers.setdefault(found, re.sub(r"(?<=\d)(?=\]?$)", letter, self.marker))

    def erase(self, text: str) -> str:
        if self.anchor.lower() not in text.lower():
            return text
        kept, done = [], 0
        for start, end in sorted(self.spans_in(text), key=lambda span: (span[0], -span[1])):
            if start >= done:
                kept += [text[done:start], self._marker_for(text[start:end])]
            done = max(done, end)
        return "".join([*kept, text[done:]])


class TextEraser(Eraser):
    def __init__(self, text: str, marker: str) -> None:
        super().__init__(text, marker)
        self._wanted = {Reading.of(text, units).text.strip() for units in (_PLAIN, _ESCAPED)}

    @property
    def is_too_short(self) -> bool:
        return min(map(len, self._wanted)) < SHORTEST

    def spans_in(self, text: str) -> Iterator[Span]:
        # An escape may be one or not: in C:\new the n is a letter.
        for units in (_PLAIN, _ESCAPED):
            read, spans = Reading.of(text, units)
            for wanted in self._wanted:
                for found in re.finditer(f"(?={re.escape(wanted[:SHORTEST])})", read):
                    if length := self._copied(wanted, read[found.start() :]):
                        yield self._widened(
                            text, spans[found.start()][0], spans[found.start() + length - 1][1]
                        )

    def _widened(self, text: str, start: int, end: int) -> Span:
        """With any dashes at its ends, which a reading leaves out."""
        for place in range(max(0, end - len(self.text)), start + 1):
            if text.startswith(self.text, place):
                return place, place + len(self.text)
        return start, end

    @staticmethod
    def _copied(wanted: str, text: str) -> int:
        """How much of `wanted` begins `text`, if that is all of it or a copy that was cut short."""
        length = sum(takewhile(bool, map(eq, wanted, text)))
        after = text[length : length + 1]
        if length == len(wanted) or (after == "…" and length >= _BEFORE_ELLIPSIS):
            return length
        is_in_a_word = wanted[length - 1 : length + 1].isalnum() and not after.isalnum()
        return length if is_in_a_word and length >= _CUT_IN_A_WORD else 0


class NameEraser(Eraser):
    """`others` are the other people's names here. One that holds this name is left whole."""

    def __init__(self, name: str, pseudonym: str, others: list[str], *, in_sentences: bool) -> None:
        super().__init__(name, pseudonym)
        self._others = others
        longer = [
            each
            for each in (*others, PSEUDONYM)
            if name.lower() in each.lower() and len(each) > len(name)
        ]
        before = r"(?<!\w)" if in_sentences else rf"(?:^(?=.{{{len(name)}}}$)|(?<=@))"
        spared = "".join(f"{re.escape(each)}|" for each in longer)
        self._pattern = re.compile(rf"{spared}{before}({re.escape(name)})(?!\w)", re.IGNORECASE)

    def _marker_for(self, found: str) -> str:
        return super()._marker_for(found) if found in self._others else self.marker

    def spans_in(self, text: str) -> Iterator[Span]:
        return (found.span() for found in self._pattern.finditer(text) if found[1])


def carry_over(before: str, after: str, draft: str) -> str | None:
    """`draft` with the same redactions, if those are all that turned `before` into `after`."""
    parts = _MARKER.split(after)
    if not 1 < len(parts) < 12:
        return None
    pattern = "(.+?)".join(map(re2.escape, parts[::2]))
    if not (found := re2.fullmatch(f"(?s){pattern}", UNSTORABLE.sub("", before))):
        return None
    for text, marker in zip(found.groups(), parts[1::2], strict=True):
        draft = draft.replace(text, marker)
    return draft
