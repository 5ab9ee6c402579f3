"""Users' Markdown as HTML, with no raw tag and no image from another server."""

import json
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import unquote

from django.utils.html import format_html
from django.utils.safestring import SafeString, mark_safe
from markdown_it import MarkdownIt
from markdown_it.rules_block import StateBlock, table
from markdown_it.rules_core import StateCore
from markdown_it.rules_inline import StateInline
from markdown_it.token import Token
from mdit_py_plugins.dollarmath import dollarmath_plugin
from mdit_py_plugins.tasklists import tasklists_plugin

from tracker.method.fields import unwrapped
from tracker.method.files import plain_name
from tracker.method.mentions import mentions_in
from tracker.method.review import is_among
from tracker.models import Attachment
from tracker.web.formulas import as_mathml

_WEB = ("https://", "http://", "mailto:")
_DEEPEST, _MOST_CELLS = 40, 2_500
_SCHEME = re.compile(r"[^/]*:|//|\\")


@dataclass
class Setting:
    """What a text is shown with."""

    mentions: Sequence[str] = ()
    # The attached file that an address or a name means.
    find_file: Callable[[str], Attachment | None] = lambda address: None
    top_heading: int = 3
    # Filled in with the images that the text shows.
    shown: set[Attachment] = field(default_factory=set)


class _Markdown(MarkdownIt):
    def validateLink(self, url: str) -> bool:
        """An address with no scheme can only name an attached file."""
        return url.strip().lower().startswith(_WEB) or not _SCHEME.match(url.strip())


def _links(state: StateCore) -> None:
    """One that leads neither to the web nor to an attached file stays as it was typed."""
    setting = state.env["setting"]
    for tokens in filter(None, (block.children for block in state.tokens)):
        nowhere = None
        for token in tokens:
            if token.type == "link_open":
                address = str(token.attrs["href"])
                if file := setting.find_file(address):
                    token.attrs = {"href": file.content_path}
                elif address.lower().startswith(_WEB):
                    token.attrSet("rel", "nofollow noreferrer")
                else:
                    token.type, token.content, nowhere = "text", "[", unquote(address)
            elif token.type == "link_close" and nowhere is not None:
                token.type, token.content, nowhere = "text", f"]({nowhere})", None


def image_of(file: Attachment, description: str = "") -> SafeString:
    return format_html(
        '<a class="picture" href="{0}"><img src="{0}" alt="{1}" width="{2}" height="{3}"></a>',
        *(file.content_path, description or file.name, file.width, file.height),
    )


def _image(renderer: Any, tokens: Any, index: int, options: Any, env: Any) -> str:
    address, description = tokens[index].attrs["src"], tokens[index].content
    file = env["setting"].find_file(address)
    if file and file.is_image:
        env["setting"].shown.add(file)
        return image_of(file, description)
    if file:
        return format_html('<a href="{}">{}</a>', file.content_path, description or file.name)
    if address.lower().startswith(_WEB):
        link = '<a href="{}" rel="nofollow noreferrer">{}</a>'
        return format_html(link, address, description or address)
    name = plain_name(unquote(address).rpartition("/")[2])
    return format_html('<span class="chip" data-file="{0}">Not attached: {0}</span>', name)


def _too_deep(state: StateCore) -> None:
    """The parser drops whatever lies deeper, so such a text is shown as it was typed."""
    if any(token.level >= _DEEPEST - 1 for token in state.tokens):
        state.tokens[:] = [Token("fence", "code", 0, content=state.src, block=True)]


def _bounded_table(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    """Short rows are padded to the heading's width, so a few lines could make a huge table."""
    if not table(state, start, end, True):
        return False
    rule = state.src[state.bMarks[start + 1] : state.eMarks[start + 1]]
    last = next((line for line in range(start, end) if state.isEmpty(line)), end)
    cells, typed = (
        (rule.count("|") + 1) * (last - start),
        state.eMarks[last - 1] - state.bMarks[start],
    )
    return cells <= min(typed, _MOST_CELLS) and table(state, start, end, silent)


def _headings(state: StateCore) -> None:
    """They go below the page's own, and skip no level."""
    above: list[str] = []
    for token in state.tokens:
        if token.type == "heading_open":
            above = [each for each in above if each < token.tag] + [token.tag]
            token.attrSet("class", f"level-{min(len(above), 3)}")
        if token.type.startswith("heading_"):
            token.tag = f"h{min(state.env['setting'].top_heading + len(above) - 1, 6)}"


def _formula(latex: str, *, is_block: bool) -> str:
    marks = "$$" if is_block else "$"
    if not (mathml := as_mathml(latex.strip(), is_block=is_block)):
        return format_html(
            '<code title="This formula can’t be read">{0}{1}{0}</code>', marks, latex
        )
    return f'<span class="formula">{mathml}</span>' if is_block else mathml


def _dollars(renderer: Any, tokens: Any, index: int, options: Any, env: Any) -> str:
    return _formula(tokens[index].content, is_block=tokens[index].type != "math_inline")


def _fence(renderer: Any, tokens: Any, index: int, options: Any, env: Any) -> str:
    if tokens[index].info.strip() == "math":
        return _formula(tokens[index].content, is_block=True)
    return format_html("<pre><code>{}</code></pre>\n", tokens[index].content)


_NOT_A_FORMULA = re.compile(
    r"""(?<=[A-Za-z])\$(?=\d)         # US$5
    | \$(?=[^$]+\$[A-Za-z0-9_{(])      # $HOME/$USER, ${A}:${B}
    | \$(?=[),;:/\]])                  # Revenue ($) and cost ($)
    | \$(?=\d[\d.,]*\w?\ [a-z]{2,}\ )  # From $5 to 10$
    """,
    re.VERBOSE,
)


def _literal_dollar(state: StateInline, silent: bool) -> bool:
    if not _NOT_A_FORMULA.match(state.src, state.pos, state.posMax):
        return False
    if not silent:
        state.pending += "$"
    state.pos += 1
    return True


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
    reached = state.env["setting"].mentions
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


# No underlined headings, since a pasted rule of dashes is not one. No link definitions, since they
# would swallow a log line like `[error]: http://…`.
_markdown = _Markdown(
    "commonmark", {"html": False, "breaks": True, "linkify": True, "maxNesting": _DEEPEST}
)
_markdown.enable(["linkify", "table"]).disable(["lheading", "reference"])
_markdown.linkify.set({"fuzzy_link": False, "fuzzy_email": False})  # type: ignore[union-attr]
_markdown.use(tasklists_plugin, label=True)
# Without spaces or digits at its edges, so that "$5 or $10" stays money.
_markdown.use(
    dollarmath_plugin, allow_labels=False, allow_space=False, allow_digits=False, double_inline=True
)
_markdown.inline.ruler.before("math_inline", "literal_dollar", _literal_dollar)
_markdown.inline.ruler.before("emphasis", "literal_markers", _literal_markers)
_markdown.inline.ruler.push("mention", _mention)
_markdown.core.ruler.after("block", "too_deep", _too_deep)
_markdown.block.ruler.at("table", _bounded_table, {"alt": ["paragraph", "reference"]})
_markdown.core.ruler.push("links", _links)
_markdown.core.ruler.push("headings", _headings)
for _token, _rule in {
    **dict.fromkeys(("math_inline", "math_inline_double", "math_block"), _dollars),
    **dict.fromkeys(("th_open", "td_open"), _unaligned_cell),
    "fence": _fence,
    "image": _image,
}.items():
    _markdown.add_render_rule(_token, _rule)


def prose(text: str | None, setting: Setting | None = None) -> SafeString:
    html = _markdown.render(text or "", {"setting": setting or Setting()})
    return format_html('<div class="prose">{}</div>', mark_safe(html))


def structured(value: Any, setting: Setting | None = None) -> SafeString:
    """Text, or a JSON field: as prose where it only wraps text."""
    value = unwrapped(value)
    if isinstance(value, str | None):
        return prose(value, setting)
    return format_html("<pre>{}</pre>", json.dumps(value, indent=2, ensure_ascii=False))


def gist(text: str) -> str:
    """The words alone, on one line."""
    blocks = _markdown.parse(text, {"setting": Setting()})
    parts = [block.children or [block] for block in blocks]
    return " ".join(" ".join("".join(map(_words_of, tokens)) for tokens in parts).split())


def _words_of(token: Token) -> str:
    if token.type == "image":
        return f" [{token.content or 'image'}] "
    return "" if token.type == "html_inline" else " " if "break" in token.type else token.content
