"""One SELECT, on PostgreSQL or SQLite."""

import math
import re
import time
from functools import partial
from types import ModuleType

from tracker.investigator.sources import postgresql, sqlite
from tracker.investigator.sources.base import Measured, only_number
from tracker.investigator.sources.sql_survey import Extent, as_lines, extent_of, survey_tables
from tracker.investigator.sources.sql_text import Database, Table, masked, uses_period
from tracker.method import limits
from tracker.method.deadline import Deadline
from tracker.method.errors import CouldNotCheck
from tracker.method.findings import Surveyed, Window
from tracker.method.periods import ENOUGH_FOR_A_RATE, Period, unrecorded
from tracker.method.probes import ComparedQuery, LookQuery, Query
from tracker.models import Source

_DESCRIBED_TABLES = 200
_WITNESSES = 10


def _dialect(source: Source) -> ModuleType:
    return postgresql if source.location.startswith(("postgres://", "postgresql://")) else sqlite


def _recorded_until(database: Database, tables: list[Table], period: Period) -> float:
    spans = (
        extent_of(database, table, column, period).span
        for table in tables[:_WITNESSES]
        for column in database.time_columns(table)[:1]
    )
    return max((span.end for span in spans if span), default=-math.inf)


def _gap_in(
    database: Database, extent: Extent, others: list[Table], period: Period
) -> Period | None:
    """A table may have fallen silent, for as long as others went on."""
    assert extent.span
    usual_gap = extent.span.seconds / max(1, extent.rows - 1) if extent.in_period else 0
    gap = unrecorded(period, [extent.span], usual_gap, time.time())
    if gap and gap.start >= extent.span.end:
        end = max(extent.span.end, _recorded_until(database, others, period))
        return unrecorded(period, [Period(extent.span.start, end)], usual_gap, time.time())
    return gap


def _proof_of_coverage(database: Database, query: Query) -> str:
    """From the tables and the time columns that the statement names."""
    named, period = set(re.findall(r"\w+", masked(query.query).lower())), query.period
    tables = database.tables()
    read = [table for table in tables if table.name.rpartition(".")[2].lower() in named]
    extents = [
        (table, extent_of(database, table, column, period))
        for table in read
        for column in database.time_columns(table)
        if column.lower() in named
    ]
    if not extents:
        if empty := [t.name for t in read if not database.rows(f"SELECT 1 FROM {t.quoted}", 1)[1]]:
            raise CouldNotCheck(f"there is no data: {empty[0]} is empty.")
        return "No time column was recognised, so nothing shows that the period is covered."
    table, extent = max(extents, key=lambda each: each[1].in_period)
    held = f"{table.name} has {extent.rows:,} rows" + f", from {extent.span}" * bool(extent.span)
    if not extent.span:
        raise CouldNotCheck(f"there is no data for the period: {held}.")
    is_too_sparse_to_tell = extent.in_period and extent.rows < ENOUGH_FOR_A_RATE
    others = [each for each in tables if each != table]
    if not is_too_sparse_to_tell and (gap := _gap_in(database, extent, others, period)):
        raise CouldNotCheck(f"there is no data from {gap}: {held}. Keep the period within that.")
    if extent.in_period:
        return f"{held}, and {extent.in_period:,} in the period."
    return f"{held}. It has none in the period, though the database was still recording."


def measure(source: Source, query: Query, deadline: Deadline) -> Measured:
    with _dialect(source).opened(source, deadline) as database:
        column, values, remark = database.first_values(database.prepare(query))
        value = only_number(values)
        told = [f"{column if len(column) < 60 else 'The answer'} = {values[0]}", remark]
        if not uses_period(query.query):
            told.append("The query uses neither :since nor :until." * query.period.has_a_limit)
        elif not value or isinstance(query, ComparedQuery):
            told.append(_proof_of_coverage(database, query))
        return value, "\n".join(filter(None, told))


def look(source: Source, query: LookQuery, deadline: Deadline) -> list[str]:
    with _dialect(source).opened(source, deadline) as database:
        columns, rows = database.rows(database.prepare(query), limits.LOOK_ROWS + 1)
    is_ignored = query.period.has_a_limit and not uses_period(query.query)
    return [
        *["The query uses neither :since nor :until."] * is_ignored,
        *as_lines(columns, rows[: limits.LOOK_ROWS]),
        *["There are no rows."] * (not rows),
        *[f"There are more than {limits.LOOK_ROWS} rows."] * (len(rows) > limits.LOOK_ROWS),
    ]


def survey(source: Source, window: Window, deadline: Deadline) -> Surveyed:
    dialect = _dialect(source)
    return survey_tables(dialect.NAME, partial(dialect.opened, source), window, deadline)


def describe(source: Source, deadline: Deadline) -> list[str]:
    with _dialect(source).opened(source, deadline) as database:
        tables = database.tables()[:_DESCRIBED_TABLES]
    return [
        f"{_dialect(source).NAME}. Compare a time directly, like created_at >= :since.",
        *(f"{t.name}({', '.join(map(' '.join, t.columns.items()))})" for t in tables),
    ]
