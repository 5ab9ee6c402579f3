"""LaTeX as MathML that holds nothing but mathematics."""

import html
import re
from functools import lru_cache
from xml.etree.ElementTree import Element, tostring

from latex2mathml.converter import convert_to_element

from tracker.method import limits

# The converter also passes on links, styles and classes, which a formula has no need of.
_ATTRIBUTES = frozenset(
    "accent accentunder columnalign columnspacing depth display displaystyle fence form height "  # noqa: SIM905
    "largeop linethickness lspace mathvariant maxsize minsize movablelimits notation rowspacing "
    "rspace scriptlevel separator stretchy width".split()
)
# A macro that names itself twice doubles with each step.
_DEFINES_MACRO = re.compile(r"\\(?:(?:re)?new(?:command|environment)|def)\b")
_REFERENCE = re.compile(r"&#x[0-9A-Fa-f]{1,6};")


def _cleaned(formula: Element) -> Element:
    for element in formula.iter():
        element.attrib = {name: each for name, each in element.items() if name in _ATTRIBUTES}
        if element.text:
            element.text = _REFERENCE.sub(lambda found: html.unescape(found[0]), element.text)
    return formula


@lru_cache(maxsize=512)
def as_mathml(latex: str, *, is_block: bool) -> str | None:
    """None for what can't be read."""
    if len(latex) > limits.FORMULA_CHARS or _DEFINES_MACRO.search(latex):
        return None
    try:
        formula = convert_to_element(latex, display="block" if is_block else "inline")
        # Its own serialising would turn escaped text back into tags.
        return tostring(_cleaned(formula), encoding="unicode", short_empty_elements=False)
    except Exception:  # It has a dozen errors with no common base, and lets others through.
        return None
