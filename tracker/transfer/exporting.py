"""A workspace as versioned JSON, and a list as CSV. Both stream."""

import json
from collections.abc import Iterator, Sequence
from itertools import chain
from typing import Any

from django.db.models import Q, QuerySet

from tracker import models
from tracker.access.actor import Actor
from tracker.method.fields import as_text
from tracker.models.locking import snapshot
from tracker.queries.forecasts import hidden_from
from tracker.transfer.export_format import FORMAT, SETTINGS, TABLES, VERSION
from tracker.transfer.rows_as_json import rows_as_json
from tracker.transfer.tables import csv_chunks


def workspace_json(reader: Actor) -> Iterator[str]:
    """Only an admin's holds the forecasts that a blind round hides from them."""
    workspace = reader.workspace
    settings = json.dumps({name: getattr(workspace, name) for name in SETTINGS}, ensure_ascii=False)
    yield f'{{"format": "{FORMAT}", "version": {VERSION}, "workspace": {settings}'
    with snapshot():
        hidden = {"forecasts": Q(hypothesis__in=[] if reader.is_admin else hidden_from(reader))}
        for name, table in TABLES.items():
            rows = rows_as_json(table, table.rows_in(workspace).exclude(hidden.get(name, Q())))
            yield f',\n"{name}": ['
            for number, text in enumerate(rows):
                yield (",\n" if number else "\n") + text
            yield "]"
    yield "}\n"


CSV_COLUMNS = (
    *("id", "statement", "status", "verdict", "confidence", "opening_forecast", "last_forecast"),
    *("created_by", "created_at", "deadline", "concluded_at", "channel", "tags", "context"),
    *("falsification_criteria", "supporting_count", "contradicting_count", "neutral_count"),
    *("passed_gate", "is_archived", "voided_at", "owner", "review_status", "distrust"),
    *("description", "experimental_design", "outcome_text"),
)
# An outcome here is what was found, and in a spreadsheet it is a yes or a no.
_STORED_AS = [{"outcome_text": "outcome"}.get(name, name) for name in CSV_COLUMNS]


# After the hypothesis's columns, in a file with a row for each forecast.
_OF_FORECAST = ("forecaster", "probability", "error", "peer_score", "is_independent")


def _as_cell(value: Any) -> Any:
    if isinstance(value, list):
        return "; ".join(value)
    return as_text(value) if isinstance(value, dict) else value


def _as_csv(heading: Sequence[str], rows: QuerySet[Any, Any]) -> Iterator[str]:
    cells = (map(_as_cell, row) for row in rows.iterator(500))
    return csv_chunks(chain([heading], cells))


def hypotheses_csv(rows: QuerySet[Any]) -> Iterator[str]:
    return _as_csv(CSV_COLUMNS, rows.values_list(*_STORED_AS))


def derived_rows_csv(rows: QuerySet[Any]) -> Iterator[str]:
    """Rows of the scores or of the audit, each after its hypothesis."""
    own = _OF_FORECAST if rows.model is models.ScoreRow else ("name", "finding")
    columns = (*(f"hypothesis__{name}" for name in _STORED_AS), *own)
    return _as_csv((*CSV_COLUMNS, *own), rows.values_list(*columns))
