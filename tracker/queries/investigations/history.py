"""A board at a past moment, rebuilt from its events alone.

Each event holds the fields that changed, under `changes`. These are the fields that it covers.
"""

from collections import defaultdict
from datetime import datetime
from typing import Any, TypeVar

from django.db.models import Model, QuerySet

from tracker.method.errors import NotFound
from tracker.models import Check, Event, Explanation, Hypothesis, Investigation
from tracker.queries.investigations.board import Board, board_of

Row = TypeVar("Row", bound=Model)

_AUTHORED = ("created_by", "created_at")
TRACKED: dict[str, tuple[str, ...]] = {
    "investigation": (
        *_AUTHORED,
        *("question", "context", "channel", "started_at", "exclusive", "status", "parent_id"),
        *("leads", "something_else", "else_log_mass", "masses_fixed"),
        *("final_verdict", "provisional_verdict", "lapsed_verdict", "lesson"),
    ),
    "explanation": (*_AUTHORED, "hypothesis_id", "number", "stated", "log_mass", "ruling"),
    "hypothesis": (
        *("statement", "status", "verdict", "confidence", "is_archived"),
        *("voided_at", "concluded_at", "concluded_by"),
    ),
    "check": (
        *_AUTHORED,
        *("number", "question", "outcomes", "predictions", "assignee", "probe", "note"),
        *("result", "cells", "retractions"),
    ),
}


# In place of a row's changed fields, when the row itself is gone.
REMOVED = {"removed": True}


def board_events(investigation: Investigation) -> QuerySet[Event]:
    return investigation.events.order_by("sequence")


def _row(model: type[Row], row_id: str, values: dict[str, Any], **more: Any) -> Row:
    fields: dict[str, Any] = {field.attname: field for field in model._meta.concrete_fields}
    typed = {
        name: fields[name].to_python(value) for name, value in {**values, "id": row_id}.items()
    }
    return model(**typed, **more)


def board_at(investigation: Investigation, moment: datetime) -> Board:
    state: dict[str, dict[str, dict[str, Any]]] = defaultdict(lambda: defaultdict(dict))
    events = list(board_events(investigation).filter(created_at__lte=moment))
    events = [event for event in events if "changes" in event.data]
    if not events:
        raise NotFound("The investigation had not been opened at that time.")
    for event in events:
        for kind, rows in event.data["changes"].items():
            for row_id, values in rows.items():
                state[kind][row_id].update(values)
                if values == REMOVED:
                    del state[kind][row_id]

    def rebuilt(model: type[Row], **more: Any) -> list[Row]:
        rows = state[model.__name__.lower()].items()
        return [_row(model, *row, workspace=investigation.workspace, **more) for row in rows]

    [past] = rebuilt(Investigation, version=len(events), updated_at=events[-1].created_at)
    hypotheses = {hypothesis.id: hypothesis for hypothesis in rebuilt(Hypothesis)}
    explanations = sorted(rebuilt(Explanation), key=lambda each: each.number)
    for explanation in explanations:
        explanation.hypothesis = hypotheses[explanation.hypothesis_id]
    return Board(past, explanations, sorted(rebuilt(Check), key=lambda each: each.number), moment)


def board_as_of(investigation: Investigation, moment: datetime | None) -> Board:
    return board_at(investigation, moment) if moment else board_of(investigation)
