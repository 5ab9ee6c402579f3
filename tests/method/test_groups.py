"""Ceilings, clusters of rivals, and text inside Markdown."""

from html import escape

import pytest
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from tracker.method import rivals
from tracker.method.ceilings import Part, ceiling, flags
from tracker.method.markdown import inline

pytestmark = pytest.mark.once


def test_ceiling_is_the_weighted_mean():
    assert ceiling([Part(0.9, "testing", weight=3), Part(0.1, "testing")]) == 0.7
    assert ceiling([]) is None


@given(st.lists(st.floats(0, 1), max_size=6))
def test_a_refuted_critical_part_holds_the_ceiling_below_half(others):
    parts = [Part(0.9, "refuted", critical=True), *(Part(each, "testing") for each in others)]
    assert ceiling(parts) < 0.5


def test_a_sure_parent_of_untested_parts_is_flagged():
    found = flags(0.8, [Part(0.9, "draft", tested=False)])
    assert [flag.code for flag in found] == ["untested_children"]


@given(st.lists(st.tuples(st.integers(0, 12), st.integers(0, 12))))
def test_clusters_partition_the_rivals(pairs):
    found = rivals.clusters(pairs)
    assert sum(map(len, found)) == len({end for pair in pairs for end in pair})
    assert all(any({one, other} <= cluster for cluster in found) for one, other in pairs)


def test_two_rivals_of_a_third_are_not_summed():
    confidences = {"a": 0.7, "b": 0.2, "c": 0.7}
    assert rivals.exclusive_sum(confidences, [("a", "b"), ("b", "c")]) == 0.9
    assert rivals.exclusive_sum(confidences, [("a", "b"), ("b", "c"), ("a", "c")]) == 1.6


@given(st.text("ab1 \n#*_`[]()<>|&;!-+.=~\\:", min_size=1).filter(str.strip))
def test_text_in_markdown_renders_as_itself(text):
    rendered = MarkdownIt("commonmark").enable("strikethrough").render(inline(text))
    assert rendered == f"<p>{escape(' '.join(text.split()), quote=False)}</p>\n"
