"""Fatebook's export: a row for each forecast, with no question id and times in no zone."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from datetime import UTC
from typing import Any

from tracker.actions.imports import ImportedRow
from tracker.method.times import as_instant
from tracker.transfer.source import fingerprint
from tracker.transfer.tables import column_key

NAME = "Fatebook export"
# For each field, today's heading and then that of July 2023.
_HEADINGS = {
    "statement": ("Question title",),
    "option": ("Multiple choice option",),
    "confidence": ("Forecast (scale = 0-1)",),
    "created_by": ("Forecast created by",),
    "created_at": ("Forecast created at",),
    "asked_by": ("Question created by",),
    "asked_at": ("Question created at",),
    "deadline": ("Question resolve by",),
    "outcome": ("Resolution", "Question resolution"),
    "concluded_at": ("Resolved at", "Question resolved at"),
    "context": ("Question notes",),
    "description": ("Question comments",),
    "tags": ("Question tags",),
    "channel": ("Tournament name",),
}


def places_in(heading: list[str]) -> dict[str, int] | None:
    keys = [column_key(name) for name in heading]
    places = {
        field: keys.index(key)
        for field, names in _HEADINGS.items()
        for key in map(column_key, names)
        if key in keys
    }
    return places if places.keys() >= {"statement", "confidence", "created_at"} else None


def by_question(rows: Iterable[tuple[ImportedRow, dict[str, Any]]]) -> Iterator[ImportedRow]:
    """One hypothesis for each person's forecasts on a question, or on one of its options."""
    groups = defaultdict(list)
    for row, cells in rows:
        for name in ("created_at", "deadline", "concluded_at"):
            # The zone is that of Fatebook's server. UTC is a guess.
            setattr(row, name, getattr(row, name) and as_instant(getattr(row, name), UTC))
        groups[row.statement, cells.get("asked_by"), cells.get("asked_at"), row.created_by].append(
            row
        )
    for key, forecasts in groups.items():
        first, *later = sorted(forecasts, key=lambda row: str(row.created_at))
        resolved_at = first.concluded_at if first.outcome else None
        first.updates = [
            (as_instant(row.created_at, UTC), row.confidence)
            for row in later
            if row.created_at and row.confidence is not None
            if not (resolved_at and row.created_at > resolved_at)
        ]
        first.import_id = f"fatebook:{fingerprint(key)}"
        yield first
