"""Asking either database's full-text index. It only says what matches: ranking is ours."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from django.db import connection
from django.db.models.expressions import RawSQL

from tracker.method.terms import scope_of
from tracker.method.words import Wanted
from tracker.models import Workspace


class _Dialect(NamedTuple):
    whole: str
    prefix: str
    either: str
    both: str
    # Selects `{column}` of the matching entries.
    select: str
    newest: str
    # Wraps a selection that another query is to start from.
    first: str


_DIALECTS = {
    "sqlite": _Dialect(
        *('"{}"', '"{}"*', " OR ", " AND "),
        select="SELECT entry.{column} FROM tracker_search_index "
        "CROSS JOIN tracker_searchentry entry ON entry.id = tracker_search_index.rowid "
        "WHERE tracker_search_index MATCH %s",
        newest="tracker_search_index.rowid DESC",
        first="{}",
    ),
    "postgresql": _Dialect(
        *("'{}'", "'{}':*", " | ", " & "),
        select="SELECT entry.{column} FROM tracker_searchentry entry WHERE words @@ %s::tsquery",
        # Adding 0 keeps it from walking the whole table backwards in search of a rare word.
        newest="entry.id + 0 DESC",
        # Or, to fill a page, it may compare every hypothesis with every match.
        first="SELECT unnest(ARRAY({}))",
    ),
}


def _select(workspace: Workspace, wanted: Sequence[Wanted], column: str) -> tuple[str, list[Any]]:
    """A term holds no quote, so it can't leave its place in the query."""
    dialect = _DIALECTS[connection.vendor]
    groups = [dialect.whole.format(scope_of(workspace.pk))]
    for each in wanted:
        forms = [(dialect.prefix if each.is_prefix else dialect.whole).format(each.word)]
        forms += [dialect.whole.format(each.stem)] * (each.stem != each.word)
        groups.append(f"({dialect.either.join(forms)})")
    sql = f"{dialect.select.format(column=column)} AND entry.workspace_id = %s"
    return sql, [dialect.both.join(groups), workspace.pk]


def hypotheses_with(workspace: Workspace, wanted: Sequence[Wanted]) -> RawSQL:
    """The ids of those with an entry that has every word."""
    sql, parameters = _select(workspace, wanted, "hypothesis_id")
    return RawSQL(_DIALECTS[connection.vendor].first.format(sql), parameters)


def newest_matches(
    workspace: Workspace, queries: Sequence[Sequence[Wanted]], most: int, **equal: str | None
) -> list[list[int]]:
    """For each query, the ids of the newest entries with every word, and these columns' values."""
    narrowed = {column: value for column, value in equal.items() if value}
    conditions = "".join(f" AND entry.{column} = %s" for column in narrowed)
    order = _DIALECTS[connection.vendor].newest
    parts, parameters = [], []
    for number, wanted in enumerate(queries):
        sql, values = _select(workspace, wanted, "id")
        parts.append(
            f"SELECT {number}, id FROM ({sql}{conditions} ORDER BY {order} LIMIT %s) found"
        )
        parameters += [*values, *narrowed.values(), most]
    found: list[list[int]] = [[] for _ in queries]
    with connection.cursor() as cursor:
        cursor.execute(" UNION ALL ".join(parts), parameters)
        for number, entry_id in cursor.fetchall():
            found[number].append(entry_id)
    return found
