"""Erasing within stored values, while sparing what gives the record its structure."""

import re
from functools import cache
from pathlib import Path
from typing import Any

from tracker.method.erasing import Eraser, NameEraser
from tracker.method.errors import InvalidField

# All that these hold is the user's own.
_FREE_FORM = {"metadata", "experimental_design"}
_HOLDS_NAMES = re.compile(
    r".*_by|owner|author|judge|assignee|reviewer|recipient|username|name|credential|mentions"
    r"|forecasters?|awaited|outdated|agent"
)
_ID_OR_HASH = re.compile(r"[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}|[0-9a-f]{64}")
_TIME = re.compile(r"\d{4}-\d\d-\d\d([T ][\d:.]+(Z|[+-][\d:]+)?)?")
_QUOTED_OR_DECLARED = re.compile(r'"(\w+)"|^ +(\w+)[:,]', re.MULTILINE)


@cache
def _own_words() -> set[str]:
    """The names of fields, and words such as `supporting`. Read from the code, to miss none."""
    package = Path(__file__).parent.parent
    code = (
        file.read_text("utf-8")
        for folder in ("method", "models", "actions", "queries")
        for file in (package / folder).rglob("*.py")
    )
    return {quoted or name for text in code for quoted, name in _QUOTED_OR_DECLARED.findall(text)}


def _in_text(eraser: Eraser, text: str, key: str) -> str:
    erased = eraser.erase(text)
    if erased == text or key in _FREE_FORM:
        return erased
    if _TIME.fullmatch(text) or (_ID_OR_HASH.fullmatch(text) and text != eraser.text.lower()):
        return text
    if text not in _own_words() or _HOLDS_NAMES.fullmatch(key):
        return erased
    if isinstance(eraser, NameEraser):
        return text
    raise InvalidField(
        "text", f"That is part of “{text}”, a word that the record is built from. Give more of it."
    )


def _key_below(key: str, name: str, value: Any) -> str:
    """A change, or a list of names by topic, holds what its parent does."""
    lists_names = isinstance(value, list) and _HOLDS_NAMES.fullmatch(key)
    return key if key in _FREE_FORM or name in ("old", "new") or lists_names else name


def erased_in(eraser: Eraser, value: Any, key: str) -> Any:
    """`key` is the name of the column or the field that holds `value`."""
    if isinstance(value, str):
        return _in_text(eraser, value, key)
    if isinstance(value, list):
        return [erased_in(eraser, each, key) for each in value]
    if isinstance(value, dict):
        return {
            _in_text(eraser, name, key): erased_in(eraser, each, _key_below(key, name, each))
            for name, each in value.items()
        }
    is_the_number = key in _FREE_FORM and isinstance(value, int) and str(value) == eraser.text
    return eraser.marker if is_the_number else value
