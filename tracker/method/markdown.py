"""Keeping users' text as text inside Markdown that the product writes."""

import re
import textwrap
from itertools import pairwise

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
