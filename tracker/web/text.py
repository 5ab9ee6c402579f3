"""Users' text as HTML in which it stays text."""

import difflib
import re
from collections.abc import Sequence
from typing import Any

from django.utils.html import format_html, format_html_join
from django.utils.safestring import SafeString, mark_safe
from markdown_it import MarkdownIt
from markdown_it.rules_inline import StateInline

from tracker.method.mentions import mentions_in
from tracker.method.review import is_among


class _Markdown(MarkdownIt):
    def validateLink(self, url: str) -> bool:
        return url.strip().lower().startswith(("https://", "http://", "mailto:"))


def _link(renderer: Any, tokens: Any, index: int, options: Any, env: Any) -> str:
    tokens[index].attrSet("rel", "nofollow noreferrer")
    return renderer.renderToken(tokens, index, options, env)


def _unaligned_cell(renderer: Any, tokens: Any, index: int, options: Any, env: Any) -> str:
    # Alignment arrives as an inline style, which the content policy forbids.
    return f"<{tokens[index].tag}>"


_MARKERS = re.compile(r"\*+|_+")
_OPENS = re.compile(r"""(?<![^\s(\[“"'])[*_]+[^\s.,)/*_]""")
_CLOSES = re.compile(r"[*_]+(?:\s|$)|(?<=[\w)`\]”%])[*_]+[^\w\s*]+(?:\s|$)")


def _literal_markers(state: StateInline, silent: bool) -> bool:
    """Emphasis stands around whole words. In `2*3*4`, `__init__` or `/*.log` it is text."""
    markers = _MARKERS.match(state.src, state.pos, state.posMax)
    if not markers:
        return False
    is_emphasis = _OPENS.match(state.src, state.pos) or _CLOSES.match(state.src, state.pos)
    if is_emphasis and not markers[0].startswith("__"):
        return False
    if not silent:
        state.pending += markers[0]
    state.pos = markers.end()
    return True


def _mention(state: StateInline, silent: bool) -> bool:
    """Marks only those that reached someone, so that a misspelt name shows."""
    reached = state.env.get("mentions")
    is_word_start = not state.src[state.pos - 1 : state.pos].isalnum()
    if not (reached and state.src[state.pos] == "@" and is_word_start):
        return False
    readings = mentions_in(state.src[state.pos : state.posMax])[:1]
    name = next((name for each in readings for name in each if is_among(name, reached)), None)
    if not (name and state.src.startswith(name, state.pos + 1)):
        return False
    if not silent:
        state.push("mention_open", "mark", 1)
        state.push("text", "", 0).content = f"@{name}"
        state.push("mention_close", "mark", -1)
    state.pos += len(name) + 1
    return True


# No headings, since a pasted `# comment` is not one; no images, since they call other servers;
# no link definitions, since they would swallow a log line like `[error]: http://…`.
_markdown = _Markdown("commonmark", {"html": False, "breaks": True, "linkify": True})
_markdown.enable(["linkify", "table"]).disable(["heading", "lheading", "image", "reference"])
_markdown.linkify.set({"fuzzy_link": False, "fuzzy_email": False})  # type: ignore[union-attr]
_markdown.inline.ruler.before("emphasis", "literal_markers", _literal_markers)
_markdown.inline.ruler.push("mention", _mention)
_markdown.add_render_rule("link_open", _link)
_markdown.add_render_rule("th_open", _unaligned_cell)
_markdown.add_render_rule("td_open", _unaligned_cell)


def prose(text: str | None, mentions: Sequence[str] = ()) -> SafeString:
    html = _markdown.render(text or "", {"mentions": mentions})
    return format_html('<div class="prose">{}</div>', mark_safe(html))


def word_diff(old: str | None, new: str | None) -> SafeString:
    before, after = (re.findall(r"\S+", text or "") for text in (old, new))
    pieces = []
    matcher = difflib.SequenceMatcher(None, before, after)
    for change, old_start, old_end, new_start, new_end in matcher.get_opcodes():
        if change == "equal":
            pieces.append(("span", after[new_start:new_end]))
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
