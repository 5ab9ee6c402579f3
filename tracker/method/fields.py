"""What a value may be, whichever door it comes through."""

import json
import math
import re
from typing import Annotated, Any

from pydantic import AfterValidator, BeforeValidator, Field, WithJsonSchema

from tracker.method import limits

UNSTORABLE = re.compile("\x00|[\ud800-\udfff]+")


def storable(text: str) -> str:
    if found := UNSTORABLE.search(text):
        what = "a NUL character" if found[0] == "\x00" else "half of a surrogate pair"
        raise ValueError(f"Text can't hold {what} (found at position {found.start()})")
    return text


def _not_blank(text: str) -> str:
    if not text.strip():
        raise ValueError("This can't be blank")
    return text


def _blank_as_unset(value: Any) -> Any:
    return None if isinstance(value, str) and not value.strip() else value


def _within_label_length(text: str) -> str:
    # Checked after lower-casing, which can lengthen a string.
    if len(text) > limits.LABEL_CHARS:
        raise ValueError(f"Use at most {limits.LABEL_CHARS} characters")
    return text


def _one_line(text: str) -> str:
    if re.search(r"[\x00-\x1f\x7f]", text):
        raise ValueError("A name can't hold line breaks or control characters")
    return text


def _slug(text: str) -> str:
    slug = text.strip().lower()
    if not re.fullmatch(r"[a-z0-9][a-z0-9_-]{0,49}", slug):
        raise ValueError("Use up to 50 letters, digits, hyphens and underscores, like data-team")
    return slug


_PLAIN_MARKS = str.maketrans("‘’“”–—", "''\"\"--")


def folded(text: str) -> str:
    """For comparing statements, where case, spacing and the style of quotes don't matter."""
    return " ".join(text.casefold().translate(_PLAIN_MARKS).split())


def is_same_text(one: str, other: str) -> bool:
    return folded(one).rstrip(".!") == folded(other).rstrip(".!")


def normalise_channel(name: str) -> str:
    return _within_label_length("-".join(name.lower().split()))


def normalise_tags(tags: list[str]) -> list[str]:
    cleaned = (_within_label_length(tag.strip().lower()) for tag in tags)
    return list(dict.fromkeys(tag for tag in cleaned if tag))


def split_commas(value: Any) -> Any:
    """Read `a,b`, and also a repeated query parameter, as one list."""
    entries = [value] if isinstance(value, str) else value
    if not isinstance(entries, list) or not all(isinstance(entry, str) for entry in entries):
        return value
    return [part.strip() for entry in entries for part in entry.split(",") if part.strip()]


def _tag_filter(entries: list[str]) -> list[str]:
    """Kept whole, since `a,b` can mean two tags or one that holds a comma."""
    if len(normalise_tags(split_commas(entries))) > limits.TAGS:
        raise ValueError(f"Give at most {limits.TAGS} tags")
    return [entry.strip().lower() for entry in entries if split_commas(entry)]


def not_a_boolean(value: Any) -> Any:
    if isinstance(value, bool):
        raise ValueError("Give a number, not true or false")
    return value


def _check_json(value: Any, level: int) -> None:
    if isinstance(value, str):
        storable(value)
    elif isinstance(value, float) and not math.isfinite(value):
        raise ValueError("JSON can't hold NaN or infinity")
    elif isinstance(value, dict | list):
        if level > limits.JSON_LEVELS:
            raise ValueError(f"Nest JSON at most {limits.JSON_LEVELS} levels deep")
        for part in [*value, *value.values()] if isinstance(value, dict) else value:
            _check_json(part, level + 1)


def _storable_json(value: dict[str, Any]) -> dict[str, Any]:
    _check_json(value, level=1)
    size = len(json.dumps(value, ensure_ascii=False, separators=(",", ":")).encode())
    if size > limits.JSON_BYTES:
        raise ValueError(f"A JSON field holds at most {limits.JSON_BYTES // 1024} KB")
    return value


def _text_as_object(value: Any) -> Any:
    value = _blank_as_unset(value)
    return {"text": value} if isinstance(value, str) else value


def unwrapped(value: Any) -> Any:
    return value["text"] if isinstance(value, dict) and list(value) == ["text"] else value


def as_text(value: Any) -> str | None:
    value = unwrapped(value)
    return value if isinstance(value, str | None) else json.dumps(value, ensure_ascii=False)


_Storable = AfterValidator(storable)
_NotBlank = AfterValidator(_not_blank)
_Trimmed = AfterValidator(str.strip)
BlankIsUnset = BeforeValidator(_blank_as_unset)
CommaSeparated = BeforeValidator(split_commas)

Statement = Annotated[str, Field(max_length=limits.STATEMENT_CHARS), _Storable, _NotBlank, _Trimmed]
Text = Annotated[str, Field(max_length=limits.TEXT_CHARS), _Storable, _NotBlank]
Name = Annotated[
    str,
    Field(max_length=limits.NAME_CHARS),
    _Storable,
    _NotBlank,
    _Trimmed,
    AfterValidator(_one_line),
]
Slug = Annotated[str, AfterValidator(_slug)]
ChannelName = Annotated[str, _Storable, _NotBlank, AfterValidator(normalise_channel)]
Tags = Annotated[
    list[Annotated[str, _Storable]], Field(max_length=limits.TAGS), AfterValidator(normalise_tags)
]

TagFilter = Annotated[
    list[Annotated[str, _Storable]],
    Field(max_length=limits.TAGS),
    BeforeValidator(lambda value: [value] if isinstance(value, str) else value),
    AfterValidator(_tag_filter),
]

OptionalStatement = Annotated[Statement | None, BlankIsUnset]
OptionalText = Annotated[Text | None, BlankIsUnset]
OptionalName = Annotated[Name | None, BlankIsUnset]
OptionalChannel = Annotated[ChannelName | None, BlankIsUnset]

_Numeric = BeforeValidator(not_a_boolean)
Probability = Annotated[float, Field(ge=0, le=1, allow_inf_nan=False), _Numeric]
Number = Annotated[float, Field(allow_inf_nan=False), _Numeric]
Ratio = Annotated[float, Field(gt=0, allow_inf_nan=False), _Numeric]

JsonObject = Annotated[dict[str, Any], AfterValidator(_storable_json)]
ObjectOrText = Annotated[
    JsonObject | None,
    BeforeValidator(_text_as_object),
    WithJsonSchema({"type": ["object", "string", "null"]}),
]
