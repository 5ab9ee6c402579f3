"""What a database's tables hold, and what changed in those that have a time."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, suppress
from datetime import UTC, datetime
from statistics import fmean
from typing import Any, NamedTuple

from tracker.investigator.sources.sql_text import CELL_CHARS, Database, Table
from tracker.logfiles.moments import DAY, of_epoch
from tracker.method import limits
from tracker.method.deadline import Deadline
from tracker.method.errors import CouldNotCheck
from tracker.method.findings import Candidate, Finding, FindingKind, Surveyed, Window
from tracker.method.periods import Period
from tracker.method.secrets import HIDDEN, names_a_secret
from tracker.method.shifts import Points, Series, shifts_among

Row = tuple[Any, ...]

# On each side of the time when it began.
MOST_ROWS = 20_000
_FEW_ROWS, _ROWS_TOLD, _FEW_VALUES = 40, 8, 30
_SLICES = 120
_MAIN_TIME = re.compile(r"(?i)^(?:timestamp|time|ts|at|created(?:_at)?|start\w*)$")
_AN_ID = re.compile(r"(?i)(?:^|_)(?:id|key|sha|hash|code|status|version|port)$")


class Extent(NamedTuple):
    rows: int
    in_period: int
    span: Period | None


def extent_of(database: Database, table: Table, column: str, period: Period) -> Extent:
    start, end = max(period.start, -1e12), min(period.end, 1e12)
    counts = f"count(*), count(CASE WHEN t BETWEEN {start} AND {end} THEN 1 END), min(t), max(t)"
    times = f"SELECT {database.seconds_of(column)} AS t FROM {table.quoted}"
    _, [[rows, in_period, first, last]] = database.rows(f"SELECT {counts} FROM ({times}) x", 1)
    return Extent(int(rows), int(in_period), first and Period(float(first), float(last)))


def _without_secrets(columns: Iterable[str], rows: Sequence[Row]) -> list[Row]:
    secret = {place for place, name in enumerate(columns) if names_a_secret(name)}
    return [
        tuple(HIDDEN if value and place in secret else value for place, value in enumerate(row))
        for row in rows
    ]


def as_lines(columns: Sequence[str], rows: Sequence[Row]) -> list[str]:
    def cell(value: Any) -> str:
        if isinstance(value, float):
            return f"{value:.12g}"
        text = "NULL" if value is None else str(value)
        return " ".join(text.split()) + "…" * (len(text) >= CELL_CHARS)

    return [" | ".join(map(cell, row)) for row in (columns, *_without_secrets(columns, rows))]


def _are_numbers(values: set[Any]) -> bool:
    with suppress(ValueError):
        return bool([float(each) for each in values])
    return False


def _in_slices(points: Points, seconds: float) -> Points:
    slices = defaultdict(list)
    for moment, value in points:
        slices[moment // seconds].append((moment, value))
    return [(min(each)[0], fmean(value for _, value in each)) for each in slices.values()]


class Sampled:
    """Some rows of one table. If it has a time, each row's last value is that, in seconds."""

    def __init__(self, table: Table, rows: list[Row], times: list[str]) -> None:
        rows = _without_secrets(table.columns, rows)
        self.table, self.rows = table, rows
        self.places = {name: place for place, name in enumerate(table.columns)}
        values = {n: {row[at] for row in rows} - {None} for n, at in self.places.items()}
        others = {name: each for name, each in values.items() if name not in times}
        self.numbers = [
            n for n, each in others.items() if _are_numbers(each) and not _AN_ID.search(n)
        ]
        self.labels = {
            name: sorted(map(str, each))
            for name, each in others.items()
            if name not in self.numbers and 0 < len(each) <= len(rows) / 3
        }

    def contents(self, size: str) -> Candidate:
        def column(name: str, kind: str) -> str:
            values = self.labels.get(name, [])
            listed = ", ".join(each[:60] for each in values[:_FEW_VALUES])
            more = f", and {len(values) - _FEW_VALUES:,} more" * (len(values) > _FEW_VALUES)
            return f"{name} {kind}".strip() + f" ({listed}{more})" * bool(values)

        columns = "; ".join(column(*each) for each in self.table.columns.items())
        shown = [row[: len(self.places)] for row in self.rows[-3:]]
        finding = Finding(
            kind=FindingKind.TABLE,
            text=f"{self.table.name}: {size}. Columns: {columns}.",
            sample="\n".join(as_lines(list(self.places), shown)) if shown else None,
        )
        return Candidate(finding, 0)

    def _groups(self, labels: list[str]) -> dict[tuple[str, ...], list[Row]]:
        groups = defaultdict(list)
        for row in self.rows:
            groups[tuple(str(row[self.places[name]]) for name in labels)].append(row)
        return groups

    def _is_a_reading(self, column: str) -> bool:
        """False if the column only repeats the row's timestamp under another name."""
        at = self.places[column]
        given = (row for row in self.rows if row[at] is not None)
        return any(abs((of_epoch(float(row[at])) or 0) - float(row[-1])) > DAY for row in given)

    def levels(self, seconds: float) -> Series:
        """Each number, for each set of labels that has enough rows to show a shift."""
        labels = sorted(self.labels, key=lambda name: len(self.labels[name]))
        while len(groups := self._groups(labels)) > len(self.rows) / 6 and labels:
            labels.pop()
        series: Series = {}
        for names, rows in groups.items():
            for column in filter(self._is_a_reading, self.numbers):
                at = self.places[column]
                points = [(float(row[-1]), float(row[at])) for row in rows if row[at] is not None]
                own = () if column.lower() == "value" and names else (column,)
                title = f"In {self.table.name}, {' '.join((*names, *own))}"
                series[title, (*names, *own)] = _in_slices(points, seconds)
        return series

    def rates(self, seconds: float) -> Series:
        """How many rows came in each slice of time, in all and for each value of a label."""
        slices = [int(float(row[-1]) // seconds) for row in self.rows]
        # The first and the last slice are only partly there.
        whole = range(min(slices) + 1, max(slices))
        few = [name for name, values in self.labels.items() if 1 < len(values) <= _FEW_VALUES]
        series: Series = {}
        for labels in ([], *([name] for name in few)):
            for names, rows in self._groups(labels).items():
                counts = Counter(int(float(row[-1]) // seconds) for row in rows)
                which = f" with {labels[0]} {names[0]}" if labels else ""
                title = f"In {self.table.name}, the count a minute of rows{which}"
                if max(counts.values()) >= 5:
                    first = {float(row[-1]) // seconds: float(row[-1]) for row in rows[::-1]}
                    points = [
                        (first.get(at, at * seconds), counts[at] * 60 / seconds) for at in whole
                    ]
                    series[title, (self.table.name, "count", *names)] = points
        return series

    def events(self, window: Window) -> Iterator[Candidate]:
        """In a table of few rows, such as deploys, each is news: most of all one just before."""
        since = window.since.timestamp()
        for row in sorted(self.rows, key=lambda row: abs(float(row[-1]) - since))[:_ROWS_TOLD]:
            moment = float(row[-1])
            cells = zip(self.places, row, strict=False)
            said = ", ".join(
                f"{name}={str(value)[:120]}" for name, value in cells if value is not None
            )
            finding = Finding(
                kind=FindingKind.ROWS,
                text=f"In {self.table.name} at {window.clock(moment)}: {said}",
                first_seen=datetime.fromtimestamp(moment, UTC),
            )
            yield Candidate(finding, 2 + (moment <= since) * 3 / (1 + abs(since - moment) / 1_800))


def _rows_around(database: Database, table: Table, column: str, window: Window) -> list[Row]:
    seconds, (start, end), since = (
        database.seconds_of(column),
        window.period,
        window.since.timestamp(),
    )
    select = f"SELECT *, {seconds} FROM {table.quoted} WHERE {seconds}"
    before = (
        f"{select} >= {start} AND {seconds} < {since} ORDER BY {seconds} DESC LIMIT {MOST_ROWS}"
    )
    after = f"{select} BETWEEN {since} AND {end} ORDER BY {seconds} LIMIT {MOST_ROWS}"
    return database.rows(before, MOST_ROWS)[1][::-1] + database.rows(after, MOST_ROWS)[1]


def _survey_table(
    database: Database, table: Table, window: Window, left_out: list[str]
) -> list[Candidate]:
    times = sorted(database.time_columns(table), key=lambda name: not _MAIN_TIME.match(name))
    extent = extent_of(database, table, times[0], window.period) if times else None
    rows = (
        extent.rows
        if extent
        else int(database.rows(f"SELECT count(*) FROM {table.quoted}", 1)[1][0][0])
    )
    size = f"{rows:,} row{'s' * (rows != 1)}" + (
        f", from {extent.span}" if extent and extent.span else ""
    )
    if not (extent and extent.in_period):
        some = database.rows(f"SELECT * FROM {table.quoted}", 1_000)[1]
        return [Sampled(table, some, times).contents(size)]
    sampled = Sampled(table, _rows_around(database, table, times[0], window), times)
    if len(sampled.rows) < extent.in_period:
        left_out.append(
            f"Of {table.name}, all but the {len(sampled.rows):,} rows nearest the start."
        )
    if len(sampled.rows) <= _FEW_ROWS:
        return [sampled.contents(size), *sampled.events(window)]
    seconds = max(1, (float(sampled.rows[-1][-1]) - float(sampled.rows[0][-1])) / _SLICES)
    series = sampled.levels(seconds)
    shifts = shifts_among(series, window)
    if series:
        size += f". Of its {len(series):,} series, {len(shifts):,} moved"
    # A table of readings has as many rows in every minute, until a series stops.
    if "value" not in map(str.lower, table.columns):
        shifts += shifts_among(sampled.rates(max(60, 2 * seconds // 60 * 60)), window)
    return [sampled.contents(size), *shifts]


def survey_tables(
    dialect: str,
    opened: Callable[[Deadline], AbstractContextManager[Database]],
    window: Window,
    deadline: Deadline,
) -> Surveyed:
    with opened(deadline) as database:
        tables = database.tables()
    chosen, found = tables[: limits.FINDINGS], []
    left_out = [f"{len(tables) - len(chosen):,} more tables."] * (len(tables) > len(chosen))
    for done, table in enumerate(chosen):
        # One huge table must leave time for the rest.
        share = Deadline(round(deadline.left / min(3, len(chosen) - done), 1))
        try:
            with opened(share) as database:
                found += _survey_table(database, table, window, left_out)
        except CouldNotCheck as failure:
            found.append(Sampled(table, [], []).contents("not read"))
            left_out.append(f"{table.name}: {failure.reason}")
    return Surveyed(found, f"{dialect}, {len(chosen):,} table{'s' * (len(chosen) != 1)}.", left_out)
