"""A workspace as versioned JSON, and a list as CSV. Both stream."""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain
from typing import Any

from django.db.models import Field, Model, QuerySet
from pydantic_core import to_jsonable_python

from tracker import models
from tracker.models.locking import snapshot
from tracker.transfer.source import batches
from tracker.transfer.tables import csv_chunks

FORMAT, VERSION = "hypothesis-tracker", 1
SETTINGS = ("name", "gate_mode", "time_zone")
# Local to one database, or rebuilt on import.
_LEFT_OUT = ("workspace", "search_text", "sequence")


@dataclass(frozen=True)
class Table:
    model: type[Model]
    order: tuple[str, ...] = ("created_at", "id")
    workspace: str = "workspace"

    @property
    def fields(self) -> list[Field]:
        own = self.model._meta.concrete_fields
        return [field for field in own if field.name not in _LEFT_OUT and not field.auto_created]

    def rows(self, workspace: models.Workspace) -> Iterator[dict[str, Any]]:
        names = [field.attname for field in self.fields]
        columns = ["event__id" if name == "event_id" else name for name in names]
        rows = self.model._default_manager.filter(**{self.workspace: workspace}).order_by(
            *self.order
        )
        return (
            dict(zip(names, row, strict=True)) for row in rows.values_list(*columns).iterator(500)
        )


# In an order in which every row comes after those it points at.
TABLES = {
    "investigations": Table(models.Investigation),
    "hypotheses": Table(models.Hypothesis, ("revision", "id")),
    "explanations": Table(models.Explanation),
    "checks": Table(models.Check),
    "evidence": Table(models.Evidence),
    "relationships": Table(models.Relationship),
    "channels": Table(models.Channel),
    "insights": Table(models.Insight),
    "insight_ties": Table(
        models.Insight.hypotheses.through, ("insight", "hypothesis"), "insight__workspace"
    ),
    "events": Table(models.Event, ("sequence",)),
    "inbox_items": Table(models.InboxItem, ("event",)),
    "acknowledged_flags": Table(
        models.AcknowledgedFlag, ("hypothesis", "step"), "hypothesis__workspace"
    ),
}


_json = json.JSONEncoder(
    ensure_ascii=False, sort_keys=True, check_circular=False, default=to_jsonable_python
).encode


def workspace_json(workspace: models.Workspace) -> Iterator[str]:
    settings = {name: getattr(workspace, name) for name in SETTINGS}
    yield f'{{"format": "{FORMAT}", "version": {VERSION}, "workspace": {_json(settings)}'
    with snapshot():
        for name, table in TABLES.items():
            yield f',\n"{name}": ['
            for number, batch in enumerate(batches(table.rows(workspace), 200)):
                yield ("," if number else "") + ",".join(f"\n{_json(row)}" for row in batch)
            yield "]"
    yield "}\n"


CSV_COLUMNS = (
    *("id", "statement", "status", "verdict", "confidence", "opening_forecast", "last_forecast"),
    *("created_by", "created_at", "deadline", "concluded_at", "channel", "tags", "context"),
    *("falsification_criteria", "supporting_count", "contradicting_count", "neutral_count"),
    *("passed_gate", "is_archived", "voided_at"),
)


def hypotheses_csv(rows: QuerySet[Any]) -> Iterator[str]:
    tags = CSV_COLUMNS.index("tags")
    cells = (
        (*row[:tags], "; ".join(row[tags]), *row[tags + 1 :])
        for row in rows.values_list(*CSV_COLUMNS).iterator(500)
    )
    return csv_chunks(chain([CSV_COLUMNS], cells))
