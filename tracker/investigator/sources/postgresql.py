"""PostgreSQL, as an ordinary role, in a read-only transaction that is never committed."""

import math
import re
from collections.abc import Iterator
from contextlib import closing, contextmanager
from typing import Any

import psycopg

from tracker.investigator.sources.base import CouldNotCheck, Deadline, secret_of, unreachable
from tracker.models import Source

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
    r"|from_bytea|open)|\w+_to_xml\w*|ts_stat|ts_rewrite|crosstab\w*)\b|\bu&",
    re.IGNORECASE,
)
_IS_OURS = """
    SELECT EXISTS (
        SELECT FROM pg_class WHERE relname = 'tracker_workspace'
        AND has_table_privilege(oid, 'SELECT')
    )
"""
# Without the grant these hide other sessions' state, and a count would be a false zero.
_SESSIONS = re.compile(r"\bpg_stat_(?:activity|statements|replication|progress)", re.IGNORECASE)
_SEES_ALL = "SELECT pg_has_role('pg_read_all_stats', 'USAGE')"
_TABLES = """
    SELECT table_schema || '.' || table_name || '('
        || string_agg(column_name || ' ' || data_type, ', ' ORDER BY ordinal_position) || ')'
    FROM information_schema.columns
    WHERE table_schema NOT IN ('pg_catalog', 'information_schema')
    GROUP BY table_schema, table_name ORDER BY 1 LIMIT 200
"""


@contextmanager
def _opened(source: Source, deadline: Deadline) -> Iterator[psycopg.Connection]:
    milliseconds = math.ceil(deadline.left * 1000) or 1
    try:
        database = psycopg.connect(
            source.location,
            password=secret_of(source),
            application_name="hypothesis-tracker probe",
            connect_timeout=math.ceil(deadline.left),
            tcp_user_timeout=milliseconds,
        )
    except psycopg.Error as error:
        raise unreachable(error) from None
    with closing(database):
        database.read_only = True
        try:
            database.execute(f"SET LOCAL statement_timeout = {milliseconds}")
            if database.execute(_IS_PRIVILEGED).fetchone() != (False,):
                raise CouldNotCheck("its role is a superuser or as good as one, so it is refused.")
            if database.execute(_IS_OURS).fetchone() != (False,):
                raise CouldNotCheck(
                    "it can read a Hypothesis Tracker's own tables, so it is refused."
                )
            # Rows that a policy hides would otherwise count as none.
            database.execute("SET LOCAL row_security = off")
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


def first_values(source: Source, statement: str, deadline: Deadline) -> tuple[str, list[Any]]:
    if found := _SIDE_EFFECTS.search(statement):
        raise CouldNotCheck(f"the query was refused: {found[0]} does more than read.")
    # A named cursor takes exactly one SELECT, and sends no row until it is asked to.
    with _opened(source, deadline) as database, database.cursor("probe") as cursor:
        if _SESSIONS.search(statement) and database.execute(_SEES_ALL).fetchone() != (True,):
            raise CouldNotCheck("its role needs pg_read_all_stats to see what others are doing.")
        columns = cursor.execute(statement.encode()).description or []
        if len(columns) != 1:
            raise CouldNotCheck("the query must give one column.")
        if columns[0].type_code not in [database.adapters.types[name].oid for name in _NUMBERS]:
            raise CouldNotCheck("the answer is not a number.")
        return columns[0].name, [value for [value] in cursor.fetchmany(2)]


def tables(source: Source, deadline: Deadline) -> list[str]:
    with _opened(source, deadline) as database:
        return ["PostgreSQL.", *(line for [line] in database.execute(_TABLES))]
