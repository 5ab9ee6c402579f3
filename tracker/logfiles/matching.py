"""Which lines a regular expression matches: as they are stored, or as a person sees them."""

import re
from collections.abc import Iterator
from unicodedata import normalize

import re2

from tracker.logfiles.blocks import Block
from tracker.logfiles.text import entry_of, message_in, unescaped, without_colour
from tracker.method.errors import CouldNotCheck

_REPEATED = re.compile(r"message repeated (\d{1,9}) times: \[ ?(.*)\]")
_ANCHOR = re.compile(r"(?<![\\\[])[$^]|\\[Az]")
_WHOLE_TEXT = re.compile(r"\\[Az]|\(\?\w*-\w*m")
_JSON_COLON = re.compile(r'": ?"')


def times_said(line: str) -> int:
    """Syslog writes a message that repeats only once more, with a count."""
    return int(found[1]) if "message repeated" in line and (found := _REPEATED.search(line)) else 1


def _message_of(line: str) -> str:
    if entry := entry_of(line):
        return message_in(entry) or line
    return _REPEATED.sub(r"\2", line)


class Pattern:
    """RE2 takes time in step with the text, so no pattern can run away."""

    def __init__(self, query: str) -> None:
        options = re2.Options()
        options.log_errors, options.never_nl, options.never_capture = False, True, True
        query = normalize("NFC", query)
        # Whether a JSON log puts a space after its colons is no part of the question.
        spaced = query if r"\Q" in query else _JSON_COLON.sub('": ?"', query)
        try:
            self._search = re2.compile(f"(?m){spaced}".encode(), options).search
        except re2.error as error:
            cause = error.args[0].decode(errors="replace").replace("(?m)", "")
            raise CouldNotCheck(
                f"this is not a regular expression in RE2's syntax: {cause}"
            ) from None
        self._has_accents = not query.isascii()
        self._is_anchored = bool(_ANCHOR.search(query))
        self._needs_single_lines = bool(_WHOLE_TEXT.search(query))

    def _views(self, block: Block) -> Iterator[str]:
        """Each has the same lines in the same places."""
        text = block.text
        yield text
        if (plain := without_colour(text)) is not text:
            yield plain
        if "\\" in text:
            yield (plain := without_colour(unescaped(text)))
        if self._has_accents:
            yield normalize("NFC", plain)
        if self._is_anchored and (" \n" in plain or plain.endswith(" ")):
            yield "\n".join(line.rstrip() for line in plain.split("\n"))
        is_wrapped = self._is_anchored and ('{"' in text or "message repeated" in text)
        if is_wrapped or '"MESSAGE"' in text:
            yield "\n".join(map(_message_of, block.lines))

    def _lines_in(self, view: bytes) -> Iterator[int]:
        if self._needs_single_lines:
            yield from (index for index, line in enumerate(view.split(b"\n")) if self._search(line))
            return
        index = start = 0
        while found := self._search(view, start):
            index += view.count(b"\n", start, at := found.start())
            yield index
            if not (start := view.find(b"\n", at) + 1):
                return
            index += 1

    def lines_in(self, block: Block) -> set[int]:
        return {index for view in self._views(block) for index in self._lines_in(view.encode())}

    def matches(self, line: str) -> bool:
        return bool(self.lines_in(Block(1, line)))
