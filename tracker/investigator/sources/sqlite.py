"""SQLite, opened read-only and allowed nothing but reading."""

import re
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

from tracker.investigator.sources.base import CouldNotCheck, Deadline, unreachable
from tracker.models import Source

_READING = (
    sqlite3.SQLITE_SELECT,
    sqlite3.SQLITE_READ,
    sqlite3.SQLITE_FUNCTION,
    sqlite3.SQLITE_RECURSIVE,
)
_VALUE_BYTES = 10 * 2**20
_QUOTED = re.compile(r"""'[^']*'|`[^`]*`|--.*|"(?:[^"]|"")*\"""")
_TABLES = """
    SELECT t.name || '(' || group_concat(c.name || ' ' || c.type, ', ') || ')'
    FROM sqlite_master t, pragma_table_info(t.name) c
    WHERE t.type IN ('table', 'view') AND t.name NOT LIKE 'sqlite%' GROUP BY t.name LIMIT 200
"""


@contextmanager
def _opened(source: Source, deadline: Deadline) -> Iterator[sqlite3.Connection]:
    try:
        uri = f"{Path(source.location).as_uri()}?mode=ro"
        database = sqlite3.connect(uri, deadline.left, uri=True, isolation_level=None)
    except sqlite3.Error as error:
        raise unreachable(error) from None
    with closing(database):
        database.setlimit(sqlite3.SQLITE_LIMIT_ATTACHED, 0)
        database.setlimit(sqlite3.SQLITE_LIMIT_LENGTH, _VALUE_BYTES)
        database.set_progress_handler(lambda: not deadline.left, 100)
        try:
            yield database
        except sqlite3.Error as error:
            deadline.check()
            raise CouldNotCheck(f"the query was refused: {error}") from None


def _only_reading(action: int, *about: str | None) -> int:
    return sqlite3.SQLITE_OK if action in _READING else sqlite3.SQLITE_DENY


def _as_name(found: re.Match[str]) -> str:
    """SQLite reads a misspelt "name" as a string, and would count nothing. A `name` is strict."""
    if not found[0].startswith('"'):
        return found[0]
    return "`" + found[0][1:-1].replace('""', '"').replace("`", "``") + "`"


def first_values(source: Source, statement: str, deadline: Deadline) -> tuple[str, list[Any]]:
    with _opened(source, deadline) as database:
        database.set_authorizer(_only_reading)
        cursor = database.execute(_QUOTED.sub(_as_name, statement))
        if len(cursor.description or ()) != 1:
            raise CouldNotCheck("the query must give one column.")
        return cursor.description[0][0], [value for [value] in cursor.fetchmany(2)]


def tables(source: Source, deadline: Deadline) -> list[str]:
    with _opened(source, deadline) as database:
        return [
            "SQLite. Compare a time as datetime(column), or datetime(column, 'unixepoch').",
            *(line for [line] in database.execute(_TABLES)),
        ]
