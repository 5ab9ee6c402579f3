"""Keeping users' text as text inside Markdown that the product writes."""

import re

_MARKUP = re.compile(r"[\\`*\[\]<>|~$]|&(?=#?\w+;)|(?<![^\W_])_|_(?![^\W_])|#(?=#*$)")
_BLOCK_START = re.compile(r"^(\d+(?=[.)](?:\s|$))|(?=[#+=-]))")


def inline(text: str) -> str:
    """One line that can't open a link, a tag, a heading, a list or a table cell."""
    escaped = _MARKUP.sub(lambda found: "\\" + found[0], " ".join(text.split()))
    return _BLOCK_START.sub(lambda found: found[0] + "\\", escaped)
