"""Fatebook's export: a row for each forecast, with no question id and times in no zone."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from datetime import UTC
from typing import Any

from pydantic import BaseModel

from tracker.actions.imports.rows import ImportedForecaster, ImportedRow
from tracker.method import fields, limits
from tracker.method.lifecycle import Status
from tracker.method.times import as_instant
from tracker.method.wording import cut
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
    "score": ("Your Brier score for this question",),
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


class _Asker(BaseModel):
    asked_by: fields.OptionalName = None


def adapt(values: dict[str, Any]) -> None:
    _Asker.model_validate(values)
    if option := values.get("option"):
        values["question"], values["statement"] = (
            values["statement"],
            f"{values['statement']} — {option}",
        )
    for field in ("context", "description"):
        if len(values.get(field, "")) > limits.TEXT_CHARS:
            values[field], values["is_cut"] = cut(values[field], limits.TEXT_CHARS), True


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


def _mark_ambiguous(options: list[tuple[ImportedRow, dict[str, Any]]]) -> bool:
    """An ambiguous question has NO for every option. So has "other", but with a score."""
    is_ambiguous = all(
        row.outcome == Status.REFUTED and cells.get("score") == "" for row, cells in options
    )
    for row, _ in options if is_ambiguous else ():
        row.outcome = Status.INCONCLUSIVE
    return is_ambiguous


def by_question(
    rows: Iterable[tuple[ImportedRow, dict[str, Any]]], default_author: str, notes: list[str]
) -> Iterator[ImportedRow]:
    """One hypothesis for each question, or for each of its options, with everyone's forecasts."""
    groups, choices, hidden, shortened = defaultdict(list), defaultdict(list), 0, set()
    for row, cells in rows:
        if row.confidence is None and not row.created_by:
            hidden += 1
            continue
        for name in ("created_at", "deadline", "concluded_at"):
            # The zone is that of Fatebook's server. UTC is a guess.
            setattr(row, name, getattr(row, name) and as_instant(getattr(row, name), UTC))
        asked = cells.get("asked_by"), cells.get("asked_at")
        groups[row.statement, *asked].append(row)
        if "question" in cells:
            choices[cells["question"], *asked].append((row, cells))
        if "is_cut" in cells:
            shortened.add(row.statement)
    told = {
        "Hidden forecasts that were passed over": hidden,
        "Questions with every option NO and no score, read as ambiguous": sum(
            map(_mark_ambiguous, choices.values())
        ),
        f"Questions whose notes or comments were cut to {limits.TEXT_CHARS:,} characters": len(
            shortened
        ),
    }
    notes += [f"{what}: {count:,}." for what, count in told.items() if count]
    for key, forecasts in groups.items():
        yield _question(key, forecasts, default_author)
