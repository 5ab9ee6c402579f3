"""Forecasts from a CSV, TSV or xlsx file. Rows wait on disk between passes, to spare memory."""

import pickle
import re
import tempfile
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import chain, islice
from typing import Any, BinaryIO, Generic

from tracker.access.actor import Actor
from tracker.actions.imports.rows import ImportedRow
from tracker.actions.imports.sheets import Step, plan_rows, store_rows
from tracker.method.errors import Refusal
from tracker.method.wording import listed
from tracker.models import Import, Workspace
from tracker.transfer import fatebook, own_csv
from tracker.transfer.columns import EMPTY, Heading, find_heading
from tracker.transfer.sheet_report import SheetTally
from tracker.transfer.sheet_rows import RowReader
from tracker.transfer.source import (
    DEFAULT_AUTHOR,
    Item,
    Layout,
    Options,
    Progress,
    Report,
    Undecided,
    batches,
    fingerprint,
)
from tracker.transfer.tables import Line, Sheet, column_key, sheets_of

_BATCH = 500
_SAMPLE = 5
_PROBLEMS_NAMED = 20
# What people write under their last row.
_FOOTER = re.compile(
    r"(team|grand|overall|sub|our|my|running)?(average|avg|mean|median|total|sum|count|brier)s?"
    r"(brier)?(score|confidence|probability|accuracy|forecasts|predictions)?"
)
_ASIDE = re.compile(r"\([^()]*\)")


def _sums_up(statement: str, row: list[str]) -> bool:
    """Its label stands in the statement's place, or beside a bare number there."""
    labels = [statement] if any(map(str.isalpha, statement)) else row
    return any(_FOOTER.fullmatch(column_key(_ASIDE.sub("", each))) for each in labels)


class _Spool(Generic[Item]):
    def __init__(self, items: Iterable[Item]) -> None:
        self.file, self.sizes = tempfile.TemporaryFile(), []  # noqa: SIM115 (goes with this object)
        for batch in batches(items, _BATCH):
            pickle.dump(batch, self.file)
            self.sizes.append(len(batch))

    def batches(self) -> Iterator[list[Item]]:
        self.file.seek(0)
        return (pickle.load(self.file) for _ in self.sizes)

    def __iter__(self) -> Iterator[Item]:
        return chain.from_iterable(self.batches())


def _first_with_forecasts(sheets: list[Sheet], options: Options) -> tuple[Sheet, Heading]:
    """A workbook may open with a page of instructions."""
    wanted = [each for each in sheets if options.sheet in (None, each.name) or not each.name]
    if not wanted:
        names = ", ".join(each.name for each in sheets)
        raise Undecided("sheet", f"There is no sheet {options.sheet}. The sheets are: {names}.")
    refusals = []
    for sheet in wanted:
        try:
            return sheet, find_heading(sheet.lines, options.mapping)
        except Refusal as refusal:
            if isinstance(refusal, Undecided):
                refusal.layout.sheet, refusal.layout.encoding = sheet.name, sheet.encoding
                if "statement" in refusal.layout.mapping:
                    raise
            elif refusal.message != EMPTY:
                raise
            refusals.append(refusal)
    raise next((each for each in refusals if isinstance(each, Undecided)), refusals[0])


class Spreadsheet:
    def __init__(self, file: BinaryIO, options: Options) -> None:
        self.options, self.author = options, options.author or DEFAULT_AUTHOR
        self.notes: list[str] = []
        sheets = sheets_of(file, options.encoding)
        names = [each.name for each in sheets if each.name]
        self.layout: Layout | None = None
        try:
            self._read(*_first_with_forecasts(sheets, options), names)
        except Undecided as question:
            question.layout = self.layout or question.layout
            question.layout.sheets = names
            raise

    def _read(self, sheet: Sheet, heading: Heading, sheet_names: list[str]) -> None:
        reader = self.reader = RowReader(heading, self.options)
        mapping = {field: reader.column(field) for field in reader.places}
        self.layout = Layout([], {}, sheet_names, sheet.name, sheet.encoding)
        if not (reader.is_fatebook or reader.is_ours):
            self.layout.columns, self.layout.mapping = heading.names, mapping
        lines = _Spool(self._without_trimmings(chain(heading.first_rows, sheet.lines), heading))
        for _, row in lines:
            reader.look_at(row)
        self.layout.words = reader.outcomes.open_to_choice
        reader.decide(row for _, row in lines)
        self.notes += self._how_it_was_read(self.layout)
        problems: list[str] = []
        read = self._readable(lines, problems)
        self.rows = _Spool(
            fatebook.by_question(read, self.author, self.notes)
            if reader.is_fatebook
            else self._identified(read)
        )
        self._report_problems(problems)

    def _without_trimmings(self, lines: Iterable[Line], heading: Heading) -> Iterator[Line]:
        """A repeated heading, or a row that sums up the others."""
        footers = []
        for number, row in lines:
            if _sums_up(self.reader.cell(row, "statement"), row):
                footers.append(str(number))
            elif row != heading.names:
                yield number, row
        if footers:
            self.notes.append(f"Passed over as totals or averages: line {listed(footers)}.")

    def _how_it_was_read(self, layout: Layout) -> Iterator[str]:
        if others := [name for name in layout.sheets if name != layout.sheet]:
            yield f"Only the sheet {layout.sheet} was read, and not {', '.join(others)}."
        if layout.encoding and not layout.encoding.lower().startswith(("ascii", "utf")):
            yield f"The text was read as {layout.encoding}. If it is garbled, name its encoding."
        if renamed := [
            f"{name} as {field}" for field, name in layout.mapping.items() if name != field
        ]:
            yield f"Columns were read: {', '.join(renamed)}."
        if unused := [
            name for name in layout.columns if name and name not in layout.mapping.values()
        ]:
            yield f"Columns that were not used: {', '.join(unused)[:2_000]}."
        yield from self.reader.assumptions()

    def _readable(
        self, lines: Iterable[tuple[int, list[str]]], problems: list[str]
    ) -> Iterator[tuple[ImportedRow, dict[str, Any]]]:
        for number, row in lines:
            try:
                forecast, values = self.reader.read(row)
            except ValueError as error:
                problems.append(f"Line {number}: {error}")
            else:
                yield forecast, {**values, "cells": row}

    def _identified(
        self, read: Iterable[tuple[ImportedRow, dict[str, Any]]]
    ) -> Iterator[ImportedRow]:
        """Each way of knowing a row again also counts which repeat it is."""
        used, repeats = set(self.reader.places.values()), Counter[str]()

        def numbered(name: str) -> str:
            repeats[name] += 1
            return f"{name}:{repeats[name]}"

        for row, values in read:
            rest = sorted(
                cell for at, cell in enumerate(values["cells"]) if cell and at not in used
            )
            content = row.model_dump(exclude_defaults=True)
            row.reading_hash = fingerprint([content, self.author])
            row.cells_hash = numbered(fingerprint(sorted(filter(None, values["cells"]))))
            if values.get("id"):
                row.import_id = numbered(f"id:{fingerprint(values['id'])}")
                row.own_id = values["id"] if self.reader.is_ours else None
                # A file of scores has a row for each forecaster.
                if self.reader.is_ours and not row.import_id.endswith(":1"):
                    continue
            else:
                row.import_id = numbered(f"row:{fingerprint([content, rest])}")
                made = [row.statement, row.created_by, row.created_at, row.deadline, row.confidence]
                row.forecast_hash = fingerprint(made)
                if row.outcome:
                    still_open = {
                        k: v for k, v in content.items() if k not in ("outcome", "concluded_at")
                    }
                    row.id_while_open = numbered(f"open {fingerprint([still_open, rest])}").replace(
                        "open ", "row:"
                    )
            # Last, so that a row is known again however the others spell its author.
            row.created_by = self.reader.authors.usual(row.created_by)
            yield row

    def _report_problems(self, problems: list[str]) -> None:
        more = len(problems) - _PROBLEMS_NAMED
        named = problems[:_PROBLEMS_NAMED] + [f"… and {more:,} more."] * (more > 0)
        if problems and not self.options.skip_bad_rows:
            told = (
                f"{len(problems):,} of its rows can't be read, so nothing was imported. Correct"
                " them, or skip bad rows."
            )
            raise Undecided("skip_bad_rows", "\n".join([told, *named]))
        self.notes += [f"Skipped. {problem}" for problem in named]

    def _report(
        self,
        workspace: Workspace | None,
        take: Callable[[list[ImportedRow]], list[Step]],
        progress: Progress,
    ) -> Report:
        reader, done, tally = self.reader, 0, SheetTally(workspace)
        for batch in self.rows.batches():
            tally.add(take(batch))
            progress(done := done + len(batch), sum(self.rows.sizes))
        counts = tally.counts
        return Report(
            fatebook.NAME
            if reader.is_fatebook
            else own_csv.NAME
            if reader.is_ours
            else "spreadsheet",
            added=Counter({name: counts[name] for name in ("hypotheses", "forecasts")}),
            already_here=counts["same"] + counts["reworded"] + counts["left"],
            changed=Counter({"concluded": counts["concluded"], "read anew": counts["corrected"]}),
            notes=tally.notes + self.notes,
            layout=self.layout,
        )

    def preview(self, workspace: Workspace | None) -> Report:
        report = self._report(workspace, partial(plan_rows, workspace, set()), max)
        first = list(islice(self.rows, _BATCH))
        # One with other letters shows whether the encoding is right.
        odd = next((row for row in first if not row.statement.isascii()), None)
        report.sample = first[:_SAMPLE] + [odd] * bool(odd and odd not in first[:_SAMPLE])
        return report

    def rehearse(self, workspace: Workspace | None) -> None:
        """Its rows don't depend on each other."""

    def store(self, actor: Actor, run: Import, progress: Progress) -> Report:
        take = partial(store_rows, actor.named(self.author), run, set())
        return self._report(actor.workspace, take, progress)
