"""PostgreSQL, as an ordinary role, in a read-only transaction that is never committed."""

import math
import re
from collections.abc import Iterator
from contextlib import closing, contextmanager
from datetime import UTC
from itertools import groupby
from typing import Any

import psycopg

from tracker.investigator.sources.base import secret_of
from tracker.investigator.sources.sql_text import (
    CELL_CHARS,
    Table,
    masked,
    quoted,
    replace_in_code,
    with_period,
)
from tracker.method.deadline import Deadline
from tracker.method.errors import CouldNotCheck, unreachable
from tracker.method.probes import Query
from tracker.models import Source

NAME = "PostgreSQL"
_APPLICATION = "hypothesis-tracker probe"
# Only these have a size that is known before the value is fetched.
_NUMBERS = ("int2", "int4", "int8", "float4", "float8", "numeric", "bool")
_IS_PRIVILEGED = """
    SELECT EXISTS (
        SELECT FROM pg_roles WHERE pg_has_role(session_user, oid, 'MEMBER') AND (
            rolsuper OR rolreplication OR rolname IN (
                'pg_read_server_files', 'pg_write_server_files', 'pg_execute_server_program',
                'pg_signal_backend'
            )
        )
    )
"""
# What a read-only transaction lets through though it has effects, and the ways to disguise it.
_SIDE_EFFECTS = re.compile(
    r"\b(?:pg_(?:terminate|cancel)_backend|pg_(?:try_)?advisory\w*|pg_logical_emit_message"
    r"|pg_notify|pg_stat_reset\w*|set_config|dblink\w*|lo_(?:creat|create|import|export|unlink|put"
    r"|from_bytea|open)|\w+_to_xml\w*|ts_stat|ts_rewrite|crosstab\w*"
    r"|brin_(?:de)?summarize\w*|gin_clean_pending_list|pg_prewarm|heap_force\w*)\b|\bu&",
    re.IGNORECASE,
)
_IS_OURS = """
    SELECT EXISTS (
        SELECT FROM pg_class WHERE relname = 'tracker_workspace'
        AND has_table_privilege(oid, 'SELECT')
    )
"""
# Without the grant these hide other sessions' state, and a count would be a false zero.
_SESSIONS = re.compile(r"\bpg_stat_(?:get_activity|get_progress|get_wal_senders|statements)")
_ACTIVITY = re.compile(r'(?i)(?:"?\bpg_catalog"?\.)?"?\bpg_stat_activity\b"?')
_OTHERS_ACTIVITY = (
    "WITH pg_stat_activity AS (SELECT * FROM pg_catalog.pg_stat_activity "
    f"WHERE application_name IS DISTINCT FROM '{_APPLICATION}')"
)
_SEES_ALL = "SELECT pg_has_role('pg_read_all_stats', 'USAGE')"
# With any of these, what looks like a string here might be code to the server.
_HARD_TO_READ = re.compile(r"/\*|[$\\]")
_COLUMNS = """
    SELECT table_schema, table_name, column_name, data_type FROM information_schema.columns
    WHERE table_schema NOT IN ('pg_catalog', 'information_schema')
    ORDER BY table_schema, table_name, ordinal_position LIMIT 20000
"""


def _refuse_side_effects(code: str) -> None:
    if found := _SIDE_EFFECTS.search(code):
        raise CouldNotCheck(f"the query was refused: {found[0]} does more than read.")


def _texts_in(plan: Any) -> Iterator[str]:
    if isinstance(plan, str):
        yield plan
    elif isinstance(plan, dict | list):
        for each in plan.values() if isinstance(plan, dict) else plan:
            yield from _texts_in(each)


def _inner(statement: str) -> str:
    """Fit to stand in brackets."""
    return statement[: len(masked(statement).rstrip().rstrip(";"))]


class Postgresql:
    def __init__(self, connection: psycopg.Connection, deadline: Deadline) -> None:
        self._connection, self._deadline = connection, deadline

    def limit_time(self) -> None:
        """The server's limit is for each statement, so each gets only what is left."""
        milliseconds = math.ceil(self._deadline.left * 1000) or 1
        self._connection.execute(f"SET LOCAL statement_timeout = {milliseconds}")

    def prepare(self, query: Query) -> str:
        text = query.query
        _refuse_side_effects(text if _HARD_TO_READ.search(text) else masked(text))
        statement = with_period(
            text, query, lambda at: f"('{at.astimezone(UTC):%Y-%m-%d %H:%M:%S}+00'::timestamptz)"
        )
        if _ACTIVITY.search(masked(statement)):
            statement = replace_in_code(_ACTIVITY, lambda _: "pg_stat_activity", statement)
            return f"{_OTHERS_ACTIVITY} SELECT * FROM ({_inner(statement)}) AS asked"
        return statement

    def _reads_sessions(self, statement: str) -> bool:
        """Its plan shows what it reads through views. Only a cursor's own statement is planned."""
        self.limit_time()
        explain = f"EXPLAIN (VERBOSE, FORMAT JSON) {statement}"
        [[plan]] = self._connection.execute(explain.encode(), binary=True).fetchall()
        code = " ".join(map(masked, _texts_in(plan)))
        _refuse_side_effects(code)
        reads_sessions = bool(_SESSIONS.search(code))
        if reads_sessions and self._connection.execute(_SEES_ALL).fetchone() != (True,):
            raise CouldNotCheck("its role needs pg_read_all_stats to see what others are doing.")
        return reads_sessions

    @contextmanager
    def _cursor(self, statement: str) -> Iterator[psycopg.ServerCursor]:
        """A named cursor takes exactly one SELECT, and sends no row until it is asked to."""
        with self._connection.cursor("probe") as cursor:
            self.limit_time()
            yield cursor.execute(statement.encode())

    def first_values(self, statement: str) -> tuple[str, list[Any], str]:
        with self._cursor(statement) as cursor:
            counts_itself = self._reads_sessions(statement) and _OTHERS_ACTIVITY not in statement
            columns = cursor.description or []
            if len(columns) != 1:
                raise CouldNotCheck("the query must give one column.")
            types = self._connection.adapters.types
            if columns[0].type_code not in [types[name].oid for name in _NUMBERS]:
                raise CouldNotCheck("the answer is not a number.")
            self.limit_time()
            remark = "A view of sessions also holds the probe's own." * counts_itself
            return columns[0].name, [value for [value] in cursor.fetchmany(2)], remark

    def rows(self, statement: str, most: int) -> tuple[list[str], list[tuple[Any, ...]]]:
        with self._cursor(statement) as cursor:
            self._reads_sessions(statement)
            names = [column.name for column in cursor.description or []]
        places = [f"c{number}" for number in range(len(names))]
        # Cut short by the server, so that no value is fetched whole.
        cells = ", ".join(f"left({place}::text, {CELL_CHARS})" for place in places)
        with self._cursor(
            f"SELECT {cells} FROM ({_inner(statement)}) q({', '.join(places)})"
        ) as cursor:
            self.limit_time()
            return names, cursor.fetchmany(most)

    def tables(self) -> list[Table]:
        found = self._connection.execute(_COLUMNS).fetchall()
        return [
            Table(".".join(name), ".".join(map(quoted, name)), {c: kind for *_, c, kind in columns})
            for name, columns in groupby(found, key=lambda row: row[:2])
        ]

    def time_columns(self, table: Table) -> list[str]:
        return [
            name for name, kind in table.columns.items() if kind.startswith(("timestamp", "date"))
        ]

    def seconds_of(self, column: str) -> str:
        return f"extract(epoch FROM {quoted(column)}::timestamptz)"


def _set_up(connection: psycopg.Connection, source: Source) -> None:
    if connection.execute(_IS_PRIVILEGED).fetchone() != (False,):
        raise CouldNotCheck("its role is a superuser or as good as one, so it is refused.")
    if connection.execute(_IS_OURS).fetchone() != (False,):
        raise CouldNotCheck("it can read a Hypothesis Tracker's own tables, so it is refused.")
    # Rows that a policy hides would otherwise count as none.
    connection.execute("SET LOCAL row_security = off")
    connection.execute("SET LOCAL standard_conforming_strings = on")
    # A `timestamp` column is read in this zone, whatever the server's own is.
    connection.execute("SELECT set_config('TimeZone', %s, true)", [source.zone or "UTC"])


@contextmanager
def opened(source: Source, deadline: Deadline) -> Iterator[Postgresql]:
    try:
        connection = psycopg.connect(
            source.location,
            password=secret_of(source),
            application_name=_APPLICATION,
            connect_timeout=math.ceil(deadline.left) or 1,
            tcp_user_timeout=math.ceil(deadline.left * 1000) or 1,
        )
    except psycopg.Error as error:
        raise unreachable(error) from None
    with closing(connection):
        connection.read_only = True
        database = Postgresql(connection, deadline)
        try:
            database.limit_time()
            _set_up(connection, source)
            yield database
        except psycopg.errors.QueryCanceled:
            raise deadline.missed() from None
        except psycopg.Error as error:
            if not error.sqlstate:
                raise unreachable(error) from None
            # Only an error about the query's own text is quoted. Others can show a value.
            is_about_text = error.diag.statement_position
            cause = error.diag.message_primary if is_about_text else type(error).__name__
            raise CouldNotCheck(f"the query was refused: {cause}") from None
