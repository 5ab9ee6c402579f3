"""Users' plain text as HTML in which it stays text."""

import difflib
import re
from collections.abc import Iterable

from django.utils.html import format_html, format_html_join
from django.utils.safestring import SafeString

from tracker.method.words import Piece

_WORDS_AROUND = 12


def _shortened(words: list[str]) -> list[str]:
    is_long = len(words) > 3 * _WORDS_AROUND
    return [*words[:_WORDS_AROUND], "…", *words[-_WORDS_AROUND:]] if is_long else words


def word_diff(old: str | None, new: str | None, *, is_brief: bool = False) -> SafeString:
    """A brief one leaves out the middle of long passages that didn't change."""
    before, after = (re.findall(r"\S+", text or "") for text in (old, new))
    pieces = []
    matcher = difflib.SequenceMatcher(None, before, after)
    for change, old_start, old_end, new_start, new_end in matcher.get_opcodes():
        if change == "equal":
            same = after[new_start:new_end]
            pieces.append(("span", _shortened(same) if is_brief else same))
        else:
            pieces += [("del", before[old_start:old_end]), ("ins", after[new_start:new_end])]
    return format_html_join(
        " ", "<{0}>{1}</{0}>", ((tag, " ".join(words)) for tag, words in pieces if words)
    )


def linked(text: str) -> str:
    """A source: a link where it is just a web address, else plain text."""
    if re.fullmatch(r"https?://\S+", text):
        return format_html('<a href="{0}" rel="nofollow noreferrer">{0}</a>', text)
    return text


def marked(pieces: Iterable[Piece]) -> SafeString:
    parts = (
        format_html("<mark>{}</mark>", each.text) if each.is_match else each.text for each in pieces
    )
    return format_html_join("", "{}", zip(parts))
