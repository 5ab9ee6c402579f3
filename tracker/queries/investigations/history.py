"""A board at a past moment, rebuilt from the changes that its events hold."""

from collections import defaultdict
from datetime import datetime
from functools import cache
from typing import Any, TypeVar

from django.db.models import Model, QuerySet

from tracker.method.errors import NotFound
from tracker.method.events.boards import BoardEvent
from tracker.models import Check, Event, Explanation, Hypothesis, Investigation
from tracker.models.subject import UNVERSIONED
from tracker.queries.investigations.board import Board, board_of

Row = TypeVar("Row", bound=Model)

# Every other column of an investigation, an explanation or a check is logged when it changes.
_NOT_LOGGED = ("id", "workspace_id", "investigation_id", "version", "updated_at", *UNVERSIONED)
# A hypothesis has its own log. A past board has these as they were, and the rest as they are now.
_OF_HYPOTHESIS = (
    *("statement", "status", "verdict", "confidence", "is_archived"),
    *("voided_at", "concluded_at", "concluded_by"),
)
# In place of a row's changed columns, when the row itself is gone.
REMOVED = {"removed": True}


@cache
def logged_columns(model: type[Model]) -> tuple[str, ...]:
    if model is Hypothesis:
        return _OF_HYPOTHESIS
    return tuple(f.attname for f in model._meta.concrete_fields if f.attname not in _NOT_LOGGED)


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
    events = [
        (event.created_at, event.payload.changes)
        for event in board_events(investigation).filter(created_at__lte=moment)
        if isinstance(event.payload, BoardEvent) and event.payload.changes
    ]
    if not events:
        raise NotFound("The investigation had not been opened at that time.")
    for _, changes in events:
        for kind, rows in changes.items():
            for row_id, values in rows.items():
                state[kind][row_id].update(values)
                if values == REMOVED:
                    del state[kind][row_id]

    def rebuilt(model: type[Row], **more: Any) -> list[Row]:
        rows = state[model.__name__.lower()].items()
        return [_row(model, *row, workspace=investigation.workspace, **more) for row in rows]

    [past] = rebuilt(Investigation, version=len(events), updated_at=events[-1][0])
    # Whoever reads an old verdict should know what has become of it.
    vars(past).update(
        {name: value for name, value in vars(investigation).items() if name in UNVERSIONED}
    )
    if past.verdict_given_at != investigation.verdict_given_at:
        past.review_status = past.distrust = None
    hypotheses = investigation.workspace.hypothesis_set.in_bulk(list(state["hypothesis"]))
    for then in rebuilt(Hypothesis):
        vars(hypotheses[then.id]).update({name: getattr(then, name) for name in _OF_HYPOTHESIS})
        if not then.verdict:
            hypotheses[then.id].distrust = None
    explanations = sorted(rebuilt(Explanation), key=lambda each: each.number)
    for explanation in explanations:
        explanation.hypothesis = hypotheses[explanation.hypothesis_id]
    return Board(past, explanations, sorted(rebuilt(Check), key=lambda each: each.number), moment)


def board_as_of(investigation: Investigation, moment: datetime | None) -> Board:
    return board_at(investigation, moment) if moment else board_of(investigation)
