"""Keeping users' text as text inside Markdown that the product writes."""

import re
import textwrap
from collections.abc import Callable
from datetime import UTC, datetime
from itertools import pairwise
from urllib.parse import quote

_MARKUP = re.compile(r"[\\`*\[\]<>|~$]|&(?=#?\w+;)|(?<![^\W_])_|_(?![^\W_])|#(?=#*$)")
_LIST_ITEM = re.compile(r" {0,8}(?:[-*+]|\d{1,9}[.)]) (?=\S)")
_BLOCK_START = re.compile(r"^(\d+(?=[.)](?:\s|$))|(?=[#+=-]))")


def inline(text: str) -> str:
    """One line that can't open a link, a tag, a heading, a list or a table cell."""
    escaped = _MARKUP.sub(lambda found: "\\" + found[0], " ".join(text.split()))
    return _BLOCK_START.sub(lambda found: found[0] + "\\", escaped)


def block(text: str, indent: int = 0) -> str:
    """Keeps its lines, paragraphs and lists, and nothing else. Later lines are indented."""
    lines = []
    for line in text.strip().splitlines():
        item = _LIST_ITEM.match(line)
        lines.append(item[0] + inline(line[item.end() :]) if item else inline(line))
    # Two spaces end a line without ending its paragraph.
    ended = [
        f"{line}  " if line and after and not _LIST_ITEM.match(after) else line
        for line, after in pairwise([*lines, ""])
    ]
    return textwrap.indent("\n".join(ended), " " * indent).lstrip()


def section(title: str, lines: list[str]) -> list[str]:
    return ["", f"## {title}", "", *lines] if lines else []


def utc_time(moment: datetime | str) -> str:
    moment = datetime.fromisoformat(moment) if isinstance(moment, str) else moment
    return f"{moment.astimezone(UTC):%Y-%m-%d %H:%M} UTC"


_LINK = re.compile(r"(!?)\[([^\[\]\n]*)\]\(<?([^\s()<>]+)>?\)")
# What could begin a tag, an image, a link or a link's definition. A space after it ends that.
_OPENER = re.compile(r"<(?=[^\s=\d])|!(?=\[)|\](?=[(:])")


def quotation(text: str, address_of: Callable[[str], str | None]) -> str:
    """Their own Markdown, formulas and all, in a block quote that it can't leave.

    It keeps links to the web and the files that `address_of` knows, but no tag or remote image.
    """
    pieces, done = [], 0
    for link in _LINK.finditer(text):
        bang, label, written = link.groups()
        address = address_of(written)
        if address or written.startswith(("https://", "http://")):
            before = _OPENER.sub(r"\g<0> ", text[done : link.start()] + "[")[:-1]
            target = address or quote(written, safe="/:?&=#%+@,;~")
            pieces += [before, f"{bang if address else ''}[{inline(label or written)}]({target})"]
            done = link.end()
    safe = "".join(pieces) + _OPENER.sub(r"\g<0> ", text[done:])
    return "\n".join(f"> {line}".rstrip() for line in safe.strip().splitlines())
