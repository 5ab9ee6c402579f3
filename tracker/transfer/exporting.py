"""A workspace as versioned JSON, and a list as CSV. Both stream."""

import json
from collections.abc import Iterator
from itertools import chain
from typing import Any

from django.db.models import QuerySet
from pydantic_core import to_jsonable_python

from tracker import models
from tracker.models.locking import snapshot
from tracker.transfer.export_format import FORMAT, SETTINGS, TABLES, VERSION
from tracker.transfer.source import batches
from tracker.transfer.tables import csv_chunks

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
    *("passed_gate", "is_archived", "voided_at", "owner", "review_status", "distrust"),
)


def hypotheses_csv(rows: QuerySet[Any]) -> Iterator[str]:
    tags = CSV_COLUMNS.index("tags")
    cells = (
        (*row[:tags], "; ".join(row[tags]), *row[tags + 1 :])
        for row in rows.values_list(*CSV_COLUMNS).iterator(500)
    )
    return csv_chunks(chain([CSV_COLUMNS], cells))
