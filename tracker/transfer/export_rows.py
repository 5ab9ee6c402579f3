"""From one row of an export to a checked row of a table."""

import json
import re
from functools import cache
from typing import Any, get_args, get_type_hints
from uuid import UUID

from django.db.models import DateTimeField, Field, JSONField, Model
from pydantic import TypeAdapter

from tracker.method import fields, limits
from tracker.method.events import RECORD_EVENTS
from tracker.method.times import parse_moment
from tracker.transfer.export_format import JSON_TYPES, TABLES

_NUL = re.compile(r"(?<!\\)(?:\\\\)*\\u0000")
# A user's JSON lies a few levels down in an event.
_DEEPEST = limits.JSON_LEVELS + 10


@cache
def _adapter(model: type[Model], column: str) -> TypeAdapter[Any]:
    return TypeAdapter(JSON_TYPES[model.__name__][column])


def _check_depth(value: Any, level: int = 0) -> None:
    if isinstance(value, dict | list):
        if level > _DEEPEST:
            raise ValueError("it is nested too deep")
        for each in value.values() if isinstance(value, dict) else value:
            _check_depth(each, level + 1)


def _value(field: Field[Any, Any], values: dict[str, Any]) -> Any:
    is_given = field.attname in values or not field.has_default()
    value = values[field.attname] if is_given else field.get_default()
    if value is None:
        if not field.null:
            raise ValueError(f"{field.name} is missing")
        return None
    if isinstance(field, JSONField):
        return value
    if isinstance(value, dict | list) or (field.is_relation and not isinstance(value, str)):
        raise ValueError(f"{field.name} is of the wrong type")
    return UUID(value) if field.name == "event" else field.to_python(value)


def row_of(name: str, values: dict[str, Any]) -> Any:
    table = TABLES[name]
    return table.model(**{field.attname: _value(field, values) for field in table.fields})


def checked_row(name: str, values: dict[str, Any]) -> Any:
    _check_depth(values)
    text = json.dumps(values, ensure_ascii=False, allow_nan=False)
    if _NUL.search(fields.storable(text)):
        raise ValueError("it holds a NUL character")
    row = row_of(name, values)
    for field in TABLES[name].fields:
        if (value := getattr(row, field.attname)) is None or field.is_relation:
            continue
        if isinstance(field, JSONField):
            _adapter(type(row), field.name).validate_json(json.dumps(value), strict=True)
        elif isinstance(field, DateTimeField) and not (value.tzinfo and parse_moment(value)):
            raise ValueError(f"{field.name} has no time zone")
        elif field.choices and value not in dict(field.flatchoices):
            raise ValueError(f"{field.name} can't be {value}")
        else:
            field.run_validators(value)
    if name == "events":
        RECORD_EVENTS[row.event_type].model_validate(row.data)
    return row
