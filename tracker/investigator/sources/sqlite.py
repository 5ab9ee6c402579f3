"""SQLite, opened read-only and allowed nothing but reading."""

import re
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from datetime import UTC
from itertools import groupby, islice
from pathlib import Path
from typing import Any

from tracker.investigator.sources.sql_text import CELL_CHARS, Table, quoted, with_period
from tracker.investigator.sources.sqlite_times import Times, comparing_times
from tracker.method.deadline import Deadline
from tracker.method.errors import CouldNotCheck, unreachable
from tracker.method.probes import Query
from tracker.models import Source

NAME = "SQLite"
_READING = (
    sqlite3.SQLITE_SELECT,
    sqlite3.SQLITE_READ,
    sqlite3.SQLITE_FUNCTION,
    sqlite3.SQLITE_RECURSIVE,
)
# json_each and full-text tables ask for these as they start, and change nothing.
_STARTING_UP = ((sqlite3.SQLITE_UPDATE, "sqlite_master"), (sqlite3.SQLITE_PRAGMA, "data_version"))
_VALUE_BYTES = 10 * 2**20
_QUOTED = re.compile(r"""'[^']*'|`[^`]*`|--.*|"(?:[^"]|"")*\"""")
_NAMED_LIKE_A_TIME = re.compile(r"(?i)time|date|^ts$|_ts$|(?:^|_)at$|created|updated|when|start")
_COLUMNS = """
    SELECT t.name, c.name, c.type FROM sqlite_master t, pragma_table_info(t.name) c
    WHERE t.type IN ('table', 'view') AND t.name NOT LIKE 'sqlite%' ORDER BY t.name, c.cid
"""


def _only_reading(action: int, name: str | None, *about: str | None) -> int:
    is_allowed = action in _READING or (action, name) in _STARTING_UP
    return sqlite3.SQLITE_OK if is_allowed else sqlite3.SQLITE_DENY


def _as_name(found: re.Match[str]) -> str:
    """SQLite reads a misspelt "name" as a string, and would count nothing. A `name` is strict."""
    if not found[0].startswith('"'):
        return found[0]
    return "`" + found[0][1:-1].replace('""', '"').replace("`", "``") + "`"


def _cell(value: Any) -> Any:
    if isinstance(value, bytes):
        return f"({len(value):,} bytes)"
    return value[:CELL_CHARS] if isinstance(value, str) else value


class Sqlite:
    def __init__(self, connection: sqlite3.Connection, source: Source) -> None:
        self._connection, self._times = connection, Times(source)
        connection.text_factory = lambda stored: stored.decode(errors="replace")
        connection.create_function("instant", 2, self._times.instant, deterministic=True)
        connection.create_function("utc_text", 1, self._times.utc_text, deterministic=True)
        connection.set_authorizer(_only_reading)

    def prepare(self, query: Query) -> str:
        statement = comparing_times(_QUOTED.sub(_as_name, query.query))
        return with_period(statement, query, lambda at: f"'{at.astimezone(UTC):%Y-%m-%d %H:%M:%S}'")

    def rows(self, statement: str, most: int) -> tuple[list[str], list[tuple[Any, ...]]]:
        self._times.met_unreadable = False
        cursor = self._connection.execute(statement)
        if not cursor.description:
            raise CouldNotCheck("the query was refused: it must be a SELECT.")
        rows = [tuple(map(_cell, row)) for row in islice(cursor, most)]
        if self._times.met_unreadable:
            raise CouldNotCheck(
                "it compares a time with a value that can't be read as one. "
                "If that is a time, give the source its --time-format."
            )
        return [each[0] for each in cursor.description], rows

    def first_values(self, statement: str) -> tuple[str, list[Any], str]:
        columns, rows = self.rows(statement, 2)
        if len(columns) != 1:
            raise CouldNotCheck("the query must give one column.")
        return columns[0], [value for [value] in rows], ""

    def tables(self) -> list[Table]:
        self._connection.set_authorizer(None)
        found = self._connection.execute(_COLUMNS).fetchall()
        self._connection.set_authorizer(_only_reading)
        return [
            Table(name, quoted(name), {column: kind for _, column, kind in columns})
            for name, columns in groupby(found, key=lambda row: row[0])
        ]

    def time_columns(self, table: Table) -> list[str]:
        """Going by their values. An id can look like a time, so a number also needs the name."""

        def is_time(name: str, value: Any) -> bool:
            is_dated = isinstance(value, str) and len(value) < 60 and not value.isdigit()
            could_be = (is_dated and value[:1].isdigit()) or _NAMED_LIKE_A_TIME.search(name)
            return bool(could_be and self._times.stored(value, None))

        names, rows = self.rows(f"SELECT * FROM {table.quoted}", 20)
        given = {name: [row[at] for row in rows if row[at]] for at, name in enumerate(names)}
        return [n for n, values in given.items() if values and all(is_time(n, v) for v in values)]

    def seconds_of(self, column: str) -> str:
        return f"instant({quoted(column)}, 1)"


@contextmanager
def opened(source: Source, deadline: Deadline) -> Iterator[Sqlite]:
    try:
        uri = f"{Path(source.location).as_uri()}?mode=ro"
        connection = sqlite3.connect(uri, deadline.left, uri=True, isolation_level=None)
    except sqlite3.Error as error:
        raise unreachable(error) from None
    with closing(connection):
        connection.setlimit(sqlite3.SQLITE_LIMIT_ATTACHED, 0)
        connection.setlimit(sqlite3.SQLITE_LIMIT_LENGTH, _VALUE_BYTES)
        connection.set_progress_handler(lambda: not deadline.left, 100)
        try:
            yield Sqlite(connection, source)
        except sqlite3.Error as error:
            deadline.check()
            raise CouldNotCheck(f"the query was refused: {error}") from None
