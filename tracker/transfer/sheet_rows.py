"""From one row's cells to a forecast."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from datetime import date, datetime, timedelta
from typing import Any

from django.utils import timezone
from pydantic import ValidationError

from tracker.actions.imports.rows import ImportedRow
from tracker.method.errors import describe
from tracker.method.lifecycle import Status
from tracker.transfer import cells, fatebook, own_csv
from tracker.transfer.authors import Authors
from tracker.transfer.columns import DATES, Heading
from tracker.transfer.source import Options
from tracker.transfer.tables import plain_key
from tracker.transfer.workbooks import NO_VALUE, WHY_NO_VALUE

_OPPOSITE = {Status.SUPPORTED: Status.REFUTED, Status.REFUTED: Status.SUPPORTED}
# A date has no zone, so it may be this far from the instant that it stands for.
_ZONES = timedelta(hours=26)


def _day(moment: date) -> date:
    return moment.date() if isinstance(moment, datetime) else moment


def _is_before(one: date, other: date) -> bool:
    if (
        isinstance(one, datetime)
        and isinstance(other, datetime)
        and bool(one.tzinfo) == bool(other.tzinfo)
    ):
        return one < other
    return _day(one) < _day(other)


class RowReader:
    """It looks at every row first, since a column as a whole shows how to read a cell."""

    def __init__(self, heading: Heading, options: Options) -> None:
        self.heading = heading.names
        of_fatebook, of_ours = fatebook.places_in(self.heading), own_csv.places_in(self.heading)
        self.is_fatebook, self.is_ours = bool(of_fatebook), bool(of_ours) and not options.mapping
        self.places = of_fatebook or (self.is_ours and of_ours) or heading.places
        scale = "fraction" if self.is_fatebook or self.is_ours else options.confidence_scale
        self.confidences = cells.Confidences(self.column("confidence"), scale)
        self.outcomes = cells.Outcomes(self.column("outcome"), options.outcomes)
        self.dates = cells.Dates(options.date_order)
        self.authors = Authors()
        self.says_correct = plain_key(self.column("outcome")) in ("correct", "right")
        self.lowest: float = 1
        self.latest = timezone.now() + _ZONES
        readers: dict[str, Callable[[str], Any]] = {
            **dict.fromkeys(("confidence", *own_csv.NUMBERS), self.confidences.read),
            "outcome": self.outcomes.read,
            **dict.fromkeys(("resolved", "predicted", "is_archived"), cells.Outcomes("", {}).read),
            "tags": cells.tags,
            **dict.fromkeys((*DATES, "voided_at"), self.dates.read),
        }
        self._readers = [(field, at, readers.get(field)) for field, at in self.places.items()]

    def column(self, field: str) -> str:
        return self.heading[self.places[field]] if field in self.places else ""

    def cell(self, row: list[str], field: str) -> str:
        place = self.places.get(field, len(row))
        return row[place] if place < len(row) else ""

    def look_at(self, row: list[str]) -> None:
        self.confidences.look_at(self.cell(row, "confidence"))
        self.outcomes.look_at(self.cell(row, "outcome"))
        # Programs write those files, and their names are exact.
        if not (self.is_fatebook or self.is_ours):
            self.authors.look_at(self.cell(row, "created_by"))
        for field in DATES:
            self.dates.look_at(self.column(field), self.cell(row, field))

    def decide(self, rows: Iterable[list[str]]) -> None:
        for column in (self.confidences, self.outcomes, self.dates):
            column.decide()
        for row in rows if "predicted" in self.places or self.says_correct else ():
            with suppress(ValueError):
                self.lowest = min(self.lowest, self.confidences.read(self.cell(row, "confidence")))

    def assumptions(self) -> Iterator[str]:
        yield from self.authors.assumptions()
        if self.confidences.scale != "fraction":
            scale = {"mixed": "percent above 1"}.get(
                str(self.confidences.scale), self.confidences.scale
            )
            yield f"{self.column('confidence')} was read as {scale}."
        if self.confidences.rough:
            yield f"Numbers like {self.confidences.rough} were read without their sign."
        if self.dates.order:
            yield f"Dates were read {self.dates.order}."
        if "predicted" in self.places:
            of = "in the side that was predicted" if self.lowest >= 0.5 else "of a yes"
            yield f"{self.column('confidence')} was read as the confidence {of}."
        elif self.says_correct and self.lowest < 0.5:
            yield (
                f"{self.column('outcome')} was read as whether the statement came true, even "
                "where it was thought unlikely."
            )

    def _values(self, row: list[str]) -> dict[str, Any]:
        if len(row) > len(self.heading):
            raise ValueError(
                "it has more cells than the heading. Quote text that holds the separator."
            )
        values: dict[str, Any] = {"statement": ""}
        for field, place, read in self._readers:
            cell = row[place] if place < len(row) else ""
            if cell == NO_VALUE:
                raise ValueError(f"{self.column(field)} is {WHY_NO_VALUE}.")
            try:
                if not read:
                    values[field] = cell
                elif not cells.is_blank(cell) or (field == "outcome" and self.outcomes.given):
                    values[field] = read(cell)
            except ValueError as error:
                raise ValueError(f"{self.column(field)} is {cell[:60]!r}: {error}.") from None
        return values

    def _settle_outcome(self, values: dict[str, Any]) -> None:
        if "resolved" in self.places and values.get("resolved") != Status.SUPPORTED:
            # An unticked box beside it means only that nobody knows yet.
            if values.get("outcome") == Status.SUPPORTED:
                raise ValueError(
                    f"it has an outcome, yet {self.column('resolved')} says it has none."
                )
            values.pop("outcome", None)
        if values.get("predicted") == Status.REFUTED:
            if self.lowest >= 0.5 and "confidence" in values:
                values["confidence"] = round(1 - values["confidence"], 12)
            if self.says_correct and values.get("outcome") in _OPPOSITE:
                values["outcome"] = _OPPOSITE[values["outcome"]]

    def _check_dates(self, row: ImportedRow) -> None:
        concluded = row.concluded_at if row.outcome else None
        for field, moment in (("created_at", row.created_at), ("concluded_at", concluded)):
            if moment and _day(moment) > self.latest.date():
                raise ValueError(f"{self.column(field)} is {moment}, which is still to come.")
        # Fatebook's time is that of a forecast, and a late one is left out.
        if (
            concluded
            and row.created_at
            and not self.is_fatebook
            and _is_before(concluded, row.created_at)
        ):
            raise ValueError(f"it was concluded at {concluded}, before it was made.")

    def read(self, row: list[str]) -> tuple[ImportedRow, dict[str, Any]]:
        values = self._values(row)
        self._settle_outcome(values)
        try:
            if self.is_fatebook:
                fatebook.adapt(values)
            elif self.is_ours:
                own_csv.adapt(values)
            forecast = ImportedRow.model_validate(values)
        except ValidationError as error:
            raise ValueError(describe(error)) from None
        self._check_dates(forecast)
        return forecast, values
