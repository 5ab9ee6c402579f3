"""Fatebook's export: a row for each forecast, with no question id and times in no zone."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from datetime import UTC
from typing import Any

from tracker.actions.imports import ImportedForecaster, ImportedRow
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


def _forecaster(name: str, rows: list[ImportedRow]) -> ImportedForecaster:
    """Without what was said once the answer was known."""
    given = [
        (as_instant(row.created_at, UTC), row.confidence)
        for row in rows
        if row.created_at and row.confidence is not None
        if not (row.outcome and row.concluded_at and row.created_at > row.concluded_at)
    ]
    return ImportedForecaster(name=name, forecasts=given)


def _question(key: tuple[Any, ...], rows: list[ImportedRow], default_author: str) -> ImportedRow:
    by_name = defaultdict(list)
    for row in sorted(rows, key=lambda row: str(row.created_at)):
        by_name[row.created_by].append(row)
    _, asker, _ = key
    first = next(iter(by_name.values()))[0]
    author = asker or first.created_by or default_author
    everyone = [_forecaster(name or default_author, own) for name, own in by_name.items()]
    authors = [said for each in everyone if each.name == author for said in each.forecasts]
    whole = {
        "created_by": author,
        "created_at": first.created_at,
        "confidence": authors[0][1] if authors else None,
        "updates": authors[1:],
        "forecasters": [each for each in everyone if each.forecasts],
        "import_id": f"fatebook-question:{fingerprint(key)}",
        "earlier_ids": {
            name or default_author: f"fatebook:{fingerprint((*key, name))}" for name in by_name
        },
    }
    return by_name.get(author, [first])[0].model_copy(update=whole)


def by_question(
    rows: Iterable[tuple[ImportedRow, dict[str, Any]]], default_author: str
) -> Iterator[ImportedRow]:
    """One hypothesis for each question, or for each of its options, with everyone's forecasts."""
    groups = defaultdict(list)
    for row, cells in rows:
        for name in ("created_at", "deadline", "concluded_at"):
            # The zone is that of Fatebook's server. UTC is a guess.
            setattr(row, name, getattr(row, name) and as_instant(getattr(row, name), UTC))
        groups[row.statement, cells.get("asked_by"), cells.get("asked_at")].append(row)
    for key, forecasts in groups.items():
        yield _question(key, forecasts, default_author)
