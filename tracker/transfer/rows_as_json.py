"""A table's rows as JSON text. The database writes each value, several times as fast as Python."""

from base64 import b64encode
from collections.abc import Iterator
from typing import Any

from django.db import connection
from django.db.models import Field, Func, QuerySet, TextField

from tracker.transfer.export_format import Table

_WITH_DASHES = " || '-' || ".join(
    f"substr({{0}}, {start}, {length})"
    for start, length in ((1, 8), (9, 4), (13, 4), (17, 4), (21, 12))
)
_IN_UTC = """to_char({0} AT TIME ZONE 'UTC', 'YYYY-MM-DD"T"HH24:MI:SS.US"Z"')"""
# By type of field, and then for any other. Each is null where the column is.
_AS_JSON = {
    "sqlite": {
        "UUIDField": f"""'"' || {_WITH_DASHES} || '"'""",
        "DateTimeField": """'"' || replace({0}, ' ', 'T') || 'Z"'""",
        "BooleanField": "CASE {0} WHEN 1 THEN 'true' WHEN 0 THEN 'false' END",
        "JSONField": "{0}",
        # Python prints it, since SQLite would round it to 15 digits.
        "FloatField": "{0}",
        None: "json_quote({0})",
    },
    "postgresql": {
        "DateTimeField": f"""'"' || replace({_IN_UTC}, '.000000', '') || '"'""",
        "JSONField": "{0}::text",
        None: "to_json({0})::text",
    },
}


def _as_json(field: Field[Any, Any]) -> Func | str:
    # An event's key is its place in this database's log, so the file gives its id.
    if field.name == "event":
        column, kind = "event__id", "UUIDField"
    else:
        column, kind = field.attname, getattr(field, "target_field", field).get_internal_type()
    if kind == "BinaryField":
        return column
    by_kind = _AS_JSON[connection.vendor]
    sql = by_kind.get(kind, by_kind[None]).format("%(expressions)s")
    return Func(column, template=f"coalesce({sql}, 'null')", output_field=TextField())


def rows_as_json(table: Table, rows: QuerySet[Any]) -> Iterator[str]:
    fields = sorted(table.fields, key=lambda field: field.attname)
    template = "{" + ", ".join(f'"{field.attname}": %s' for field in fields) + "}"
    values = rows.values_list(*map(_as_json, fields)).iterator(table.at_once)
    if any(field.get_internal_type() == "BinaryField" for field in fields):
        values = (tuple(map(_with_base64, row)) for row in values)
    return map(template.__mod__, values)


def _with_base64(value: Any) -> Any:
    return f'"{b64encode(value).decode()}"' if isinstance(value, bytes | memoryview) else value
