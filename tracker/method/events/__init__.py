"""Every type of event, as a model of its data with its wording. The keys are promises."""

from collections.abc import Iterator
from enum import StrEnum
from typing import Any

from tracker.method.events import (
    access,
    alerts,
    boards,
    comments,
    files,
    forecasts,
    hypotheses,
    notes,
    reviews,
    signals,
)
from tracker.method.events.base import Payload


def _defined_in(*modules: Any) -> Iterator[type[Payload]]:
    for module in modules:
        for each in vars(module).values():
            if isinstance(each, type) and issubclass(each, Payload) and "event_type" in vars(each):
                yield each


RECORD_EVENTS = {
    each.event_type: each
    for each in _defined_in(
        hypotheses, comments, signals, boards, notes, reviews, forecasts, files, alerts
    )
}
ACCESS_EVENTS = {each.event_type: each for each in _defined_in(access)}
PAYLOADS = RECORD_EVENTS | ACCESS_EVENTS

EventType: Any = StrEnum("EventType", {name: name for name in RECORD_EVENTS})  # type: ignore[misc]


def read_payload(event_type: str, data: Any) -> Payload:
    return PAYLOADS[event_type].model_validate(data)
