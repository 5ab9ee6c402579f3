"""Forecasts from a CSV, TSV or xlsx file. Rows wait on disk between passes, to spare memory."""

import json
import tempfile
from collections import Counter
from collections.abc import Callable, Iterator
from functools import partial
from itertools import chain, islice
from typing import Any, BinaryIO

from pydantic import BaseModel, ValidationError

from tracker.access.actor import Actor
from tracker.actions.imports import ImportedRow, Outcome, preview_rows, store_rows
from tracker.method import fields
from tracker.method.errors import describe
from tracker.models import Workspace
from tracker.transfer import cells, fatebook
from tracker.transfer.columns import find_heading
from tracker.transfer.source import (
    DEFAULT_AUTHOR,
    Options,
    Progress,
    Report,
    Undecided,
    batches,
    fingerprint,
)
from tracker.transfer.tables import Line, read_lines

_DATES = ("created_at", "deadline", "concluded_at")
_BATCH = 250
_SAMPLE = 5
_PROBLEMS_NAMED = 20


class _Names(BaseModel):
    """Fatebook's asker becomes the author."""

    asked_by: fields.OptionalName = None


class Spreadsheet:
    def __init__(self, file: BinaryIO, options: Options) -> None:
        self.options, self.author = options, options.author or DEFAULT_AUTHOR
        self.notes: list[str] = []
        lines = read_lines(file)
        self.heading, self.places, first_rows = find_heading(lines, options.mapping)
        fatebook_places = fatebook.places_in(self.heading)
        self.is_fatebook = fatebook_places is not None
        self.places = fatebook_places or self.places
        scale = "fraction" if self.is_fatebook else options.confidence_scale
        self.confidences = cells.Confidences(self._column("confidence"), scale)
        self.dates = cells.Dates(options.date_order)
        self.spool = tempfile.TemporaryFile("w+", encoding="ascii")  # noqa: SIM115 (goes with this object)
        self._take_in(chain(first_rows, lines))
        try:
            self.confidences.decide()
            self.dates.decide()
            self.total = self._check_rows()
        except Undecided as question:
            question.columns, question.mapping = self.heading, self.mapping
            raise

    def _column(self, field: str) -> str:
        return self.heading[self.places[field]] if field in self.places else ""

    @property
    def mapping(self) -> dict[str, str]:
        return {field: self._column(field) for field in self.places}

    def _take_in(self, lines: Iterator[Line]) -> None:
        for number, row in lines:
            if not number:
                self.notes.append("Only one sheet was read. Save any other as a file of its own.")
                break
            if row == self.heading:
                continue
            mapped = {field: row[place] for field, place in self.places.items() if place < len(row)}
            self.confidences.look_at(mapped.get("confidence", ""))
            for field in _DATES:
                self.dates.look_at(self._column(field), mapped.get(field, ""))
            print(json.dumps([number, row]), file=self.spool)
        unused = [
            name
            for place, name in enumerate(self.heading)
            if name and place not in self.places.values()
        ]
        if unused:
            self.notes.append(f"Columns that were not used: {', '.join(unused)}.")

    def _forecast(self, row: list[str]) -> tuple[ImportedRow, dict[str, Any]]:
        if any(row[len(self.heading) :]):
            raise ValueError(
                "it has more cells than the heading. Quote text that holds the separator."
            )
        readers: dict[str, Callable[[str], Any]] = {
            "confidence": self.confidences.read,
            "outcome": cells.outcome,
            "tags": cells.tags,
            **dict.fromkeys(_DATES, self.dates.read),
        }
        values: dict[str, Any] = {"statement": ""}
        for field, place in self.places.items():
            cell = row[place] if place < len(row) else ""
            try:
                if field not in readers:
                    values[field] = cell
                elif not cells.is_blank(cell):
                    values[field] = readers[field](cell)
            except ValueError as error:
                raise ValueError(f"{self._column(field)} is {cell[:60]!r}: {error}.") from None
        if option := values.get("option"):
            values["statement"] += f" — {option}"
        try:
            _Names.model_validate(values)
            return ImportedRow.model_validate(values), values
        except ValidationError as error:
            raise ValueError(describe(error)) from None

    def _good_rows(
        self, on_problem: Callable[[str], Any]
    ) -> Iterator[tuple[ImportedRow, dict[str, Any]]]:
        self.spool.seek(0)
        used = set(self.places.values())
        for number, row in map(json.loads, self.spool):
            try:
                forecast, values = self._forecast(row)
            except ValueError as error:
                on_problem(f"Line {number}: {error}")
            else:
                rest = sorted(cell for place, cell in enumerate(row) if cell and place not in used)
                yield forecast, {**values, "rest": rest}

    def _forecasts(self, on_problem: Callable[[str], Any] = len) -> Iterator[ImportedRow]:
        """A row is known by its source's id, else by its whole content and which repeat it is."""
        if self.is_fatebook:
            yield from fatebook.by_question(self._good_rows(on_problem), self.author)
            return
        repeats: Counter[str] = Counter()
        for forecast, values in self._good_rows(on_problem):
            content = [forecast.model_dump(exclude_defaults=True), values["rest"]]
            name = (
                f"id:{fingerprint(values['id'])}"
                if values.get("id")
                else f"row:{fingerprint(content)}"
            )
            repeats[name] += 1
            forecast.import_id = f"{name}:{repeats[name]}"
            yield forecast

    def _check_rows(self) -> int:
        problems: list[str] = []
        total = sum(1 for _ in self._forecasts(problems.append))
        named = problems[:_PROBLEMS_NAMED] + [
            f"… and {len(problems) - _PROBLEMS_NAMED:,} more."
        ] * (len(problems) > _PROBLEMS_NAMED)
        if problems and not self.options.skip_bad_rows:
            told = (
                f"{len(problems):,} of its rows can't be read, so nothing was imported. Correct"
                " them, or skip bad rows."
            )
            raise Undecided("skip_bad_rows", "\n".join([told, *named]))
        self.notes += [f"Skipped. {problem}" for problem in named]
        return total

    def _report(
        self, add: Callable[[list[ImportedRow]], Outcome], progress: Progress | None
    ) -> Report:
        report = Report(
            fatebook.NAME if self.is_fatebook else "spreadsheet", notes=list(self.notes)
        )
        done = reworded = forecasts = 0
        for batch in batches(self._forecasts(), _BATCH):
            here, added = add(batch)
            forecasts += added
            done += len(batch)
            report.already_here += len(here)
            reworded += sum(
                here.get(row.import_id, row.statement) != row.statement for row in batch
            )
            if progress:
                progress(done, self.total)
        report.added["hypotheses"] = done - report.already_here
        report.added["forecasts"] = forecasts
        if reworded and "id" in self.places:
            report.notes.append(
                f"{reworded:,} rows were passed over for an id that is here under another"
                " statement. If they are new, map id to no column."
            )
        return report

    def preview(self, workspace: Workspace | None) -> Report:
        report = self._report(partial(preview_rows, workspace), None)
        report.sample = list(islice(self._forecasts(), _SAMPLE))
        if not self.is_fatebook:
            report.columns, report.mapping = self.heading, self.mapping
        return report

    def store(self, actor: Actor, progress: Progress | None = None) -> Report:
        return self._report(partial(store_rows, actor.named(self.author)), progress)
