"""From one row of an export to a checked row of a table."""

import json
import re
from functools import cache
from typing import Any
from uuid import UUID

from django.db.models import DateTimeField, Field, JSONField
from pydantic import AwareDatetime, TypeAdapter

from tracker.method import board_data, fields, limits
from tracker.method.events import RECORD_EVENTS
from tracker.method.findings import SourceSurvey
from tracker.method.gate import Gate
from tracker.method.measurements import Measurement
from tracker.method.probes import LookQuery
from tracker.method.times import parse_moment
from tracker.transfer.export_format import TABLES

_NUL = re.compile(r"(?<!\\)(?:\\\\)*\\u0000")
# A user's JSON lies a few levels down in an event.
_DEEPEST = limits.JSON_LEVELS + 10


_Object = dict[str, Any]
# What each JSON column holds, by its name.
_HOLDS: dict[str, Any] = {
    **dict.fromkeys(("metadata", "outcome", "experimental_design", "proposed", "data"), _Object),
    **dict.fromkeys(("tags", "confirmed_by", "mentions", "outcomes", "message_ids"), list[str]),
    **dict.fromkeys(("final_verdict", "provisional_verdict"), board_data.Verdict),
    "lapsed_verdict": board_data.LapsedVerdict,
    "leads": list[board_data.StoredLead],
    "lesson": board_data.Lesson,
    "ruling": board_data.Ruling,
    "predictions": dict[UUID, list[str]],
    "predicted_at": dict[UUID, AwareDatetime],
    "probe": board_data.StoredProbe,
    "result": board_data.Result,
    "cells": dict[UUID, board_data.Cell],
    "retractions": list[board_data.RetractedResult],
    "cause_ids": list[UUID],
    "recent_confidences": list[float],
    "frozen_gate": Gate,
    "measurement": Measurement,
    "sources": list[SourceSurvey],
    "asked": LookQuery,
}


@cache
def _adapter(column: str) -> TypeAdapter[Any]:
    return TypeAdapter(_HOLDS[column])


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
            _adapter(field.name).validate_json(json.dumps(value), strict=True)
        elif isinstance(field, DateTimeField) and not (value.tzinfo and parse_moment(value)):
            raise ValueError(f"{field.name} has no time zone")
        elif field.choices and value not in dict(field.flatchoices):
            raise ValueError(f"{field.name} can't be {value}")
        else:
            field.run_validators(value)
    if name == "events":
        RECORD_EVENTS[row.event_type].model_validate(row.data)
    return row
