"""Markdown as researchers write it, and nothing that runs or calls another server."""

import pytest
from bs4 import BeautifulSoup
from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from tests.conftest import page_of, signed_in
from tracker.method.markdown import quotation
from tracker.models import Evidence
from tracker.web.markdown import gist, prose


def soup(text):
    return BeautifulSoup(prose(text), "html.parser")


def test_headings_go_below_the_pages_own_and_skip_no_level():
    headings = soup("## Arms\n#### Split\n## Size\n#1 is no heading").select("h1, h2, h3, h4, h5")
    assert [(each.name, each.text) for each in headings] == [
        *(("h3", "Arms"), ("h4", "Split"), ("h3", "Size"))
    ]


def test_task_lists_show_their_ticks():
    boxes = soup("- [x] Done\n- [ ] <b>Not</b> yet").select("label input[disabled]")
    assert [(each.has_attr("checked"), each.parent.text.strip()) for each in boxes] == [
        *((True, "Done"), (False, "<b>Not</b> yet"))
    ]


@pytest.mark.parametrize(
    ("text", "display"),
    [
        (r"so $\frac{a_1}{b} < 2*3*4$.", "inline"),
        ("$$\n\\frac{a_1}{b} < 2*3*4\n$$", "block"),
        ("It is\n$$\\frac{a_1}{b} < 2*3*4$$\nthen", "block"),
        ("```math\n\\frac{a_1}{b} < 2*3*4\n```", "block"),
    ],
)
def test_formulas_become_mathml(text, display):
    [formula] = soup(text).select("math")
    assert (formula["display"], formula.text, len(formula.select("mfrac msub"))) == (
        *(display, "a1b<2*3*4", 1),
    )


@pytest.mark.parametrize(
    "text",
    [
        *("It costs $5 or $10", "From $5-$10", "US$5 and 6$", "$HOME/$USER", "${A}:${B}"),
        *("Revenue ($) and cost ($).", "From $5 to 10$"),
        *("rows[0](x)", "[notes](notes.md)", r"$\frac{$", "$a^b^c$"),
        r"$\newcommand{\a}{\a\a}\a$",
    ],
)
def test_what_is_no_formula_or_link_stays_as_typed(text):
    assert soup(text).text.strip() == text


PIECES = [
    *("<script>", "<img src=x onerror=1>", "</math>", "![a](https://example.org/x.png)", "![a]"),
    *("[a](javascript:1)", "[a](//example.org)", "[a]: https://example.org", "(data:x)", "!", "<"),
    *("$", "$$", r"\text{", r"\href{javascript:1}{x}", r"\style{color:red}{x}", "}", "\\", '"'),
    *("&#x3C;", "&lt;", "\n", "\n\n", "\r", "# ", "- [ ] ", "`", "```", "[", "](", ")", "b>", "x"),
    "[a](https://example.org)",
]
HOSTILE = st.lists(st.sampled_from(PIECES), max_size=8).map("".join)


def assert_inert(page):
    assert not page.select("script, img, b, [onerror], [style]")
    assert all(each["href"].startswith("https://") for each in page.select("[href]"))


@settings(derandomize=True, max_examples=400, deadline=None)
@given(HOSTILE)
def test_no_text_becomes_a_tag_or_a_remote_image(text):
    for each in (text, f"${text}$", f"$\\text{{{text}}}$"):
        assert_inert(soup(each))


@settings(derandomize=True, max_examples=400, deadline=None)
@given(HOSTILE)
def test_quoted_markdown_stays_in_its_quote_for_a_renderer_that_allows_html(text):
    report = f"{quotation(f'x {text}', lambda address: None)}\n\n## Next"
    page = BeautifulSoup(MarkdownIt("commonmark").render(report), "html.parser")
    assert_inert(page)
    assert [each.name for each in page.find_all(recursive=False)] == ["blockquote", "h2"]


def test_a_gist_is_the_words_alone():
    assert gist("# Result\n**Up** $x$\n- [x] done\n\n![](a.png)") == "Result Up x done [image]"


def test_a_preview_saves_nothing_and_asks_for_nothing(api, member):
    typed = {"content": "# Result\n$x^2$", "preview_text": "1"}
    shown = signed_in(member).post(f"{page_of(api.claim())}evidence/", typed)
    page = BeautifulSoup(shown.text, "html.parser")
    assert (shown.status_code, page.select(".errorlist")) == (200, [])
    assert page.select_one(".previews msup").text == "x2"
    assert page.select_one("textarea").text.strip() == typed["content"]
    assert not Evidence.objects.exists()
