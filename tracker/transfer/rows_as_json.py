"""A table's rows as JSON text, a column at a time: making objects of them takes far longer."""

from base64 import b64encode
from collections.abc import Callable, Iterable, Iterator
from typing import Any, NamedTuple

from django.db import connection
from django.db.models import Field, Func, QuerySet, TextField

from tracker.transfer.export_format import Table
from tracker.transfer.source import batches


class _Writer(NamedTuple):
    """SQL for one value, and what Python then does to a column of them."""

    sql: str
    finish: Callable[[Iterable[Any]], Iterable[Any]] = iter


def _with_dashes(ids: Iterable[str | None]) -> list[str]:
    return [f'"{x[:8]}-{x[8:12]}-{x[12:16]}-{x[16:20]}-{x[20:]}"' if x else "null" for x in ids]


def _in_base64(pieces: Iterable[bytes]) -> list[str]:
    return [f'"{b64encode(piece).decode()}"' for piece in pieces]


_IN_UTC = """to_char({} AT TIME ZONE 'UTC', '\\"YYYY-MM-DD"T"HH24:MI:SS.US"Z"\\"')"""
# By type of field, and then for any other.
_WRITERS = {
    "sqlite": {
        "BinaryField": _Writer("{}", _in_base64),
        "UUIDField": _Writer("{}", _with_dashes),
        "DateTimeField": _Writer("""coalesce('"' || replace({}, ' ', 'T') || 'Z"', 'null')"""),
        "BooleanField": _Writer("CASE {} WHEN 1 THEN 'true' WHEN 0 THEN 'false' ELSE 'null' END"),
        "JSONField": _Writer("coalesce({}, 'null')"),
        # It stays a number, since SQLite would print only 15 digits.
        "FloatField": _Writer("coalesce({}, 'null')"),
        None: _Writer("json_quote({})"),
    },
    "postgresql": {
        "BinaryField": _Writer("{}", _in_base64),
        "DateTimeField": _Writer(f"coalesce(replace({_IN_UTC}, '.000000', ''), 'null')"),
        "JSONField": _Writer("coalesce({}::text, 'null')"),
        None: _Writer("coalesce(to_json({})::text, 'null')"),
    },
}


def _column(field: Field[Any, Any]) -> tuple[Func, _Writer]:
    # An event's key is its place in this database's log, so the file gives its id.
    if field.name == "event":
        name, kind = "event__id", "UUIDField"
    else:
        name, kind = field.attname, getattr(field, "target_field", field).get_internal_type()
    writers = _WRITERS[connection.vendor]
    writer = writers.get(kind, writers[None])
    template = writer.sql.format("%(expressions)s")
    return Func(name, template=template, output_field=TextField()), writer


def rows_as_json(table: Table, rows: QuerySet[Any]) -> Iterator[str]:
    """Several to a text, one on each line, with commas between them."""
    fields = sorted(table.fields, key=lambda field: field.attname)
    template = "{" + ", ".join(f'"{field.attname}": %s' for field in fields) + "}"
    selected, writers = zip(*map(_column, fields), strict=True)
    for batch in batches(rows.values_list(*selected).iterator(table.at_once), table.at_once):
        columns = zip(writers, zip(*batch, strict=True), strict=True)
        written = zip(*(writer.finish(column) for writer, column in columns), strict=True)
        yield ",\n".join(map(template.__mod__, written))
