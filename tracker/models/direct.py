"""Plain SQL for the few queries that nearly every request makes.

Building one of those with the ORM takes several times as long as running it. Use this only where
`python -m benchmarks.direct` shows the gain.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from datetime import UTC, datetime
from functools import cache, cached_property
from typing import Any, Generic, TypeVar
from uuid import UUID

from django.db import DEFAULT_DB_ALIAS, connection, connections
from django.db.models import Field, Model
from django.db.models.base import ModelState

Row = TypeVar("Row", bound=Model)
_BATCH = 500
_FEWEST_COPIED = 50
_PLAIN = {"CharField": str, "TextField": str, "FloatField": float, "BooleanField": bool}


def _stored(value: Any) -> Any:
    """Both databases read an id as plain hex digits."""
    return value.hex if isinstance(value, UUID) else value


def fetch(sql: str, *parameters: Any) -> list[tuple[Any, ...]]:
    with connection.cursor() as cursor:
        cursor.execute(sql, [_stored(each) for each in parameters])
        return cursor.fetchall()


def instance(model: type[Row], values: Iterable[tuple[str, Any]]) -> Row:
    """As unpickling makes one. A column that is left out is loaded if it is ever read."""
    row, state = model.__new__(model), ModelState()
    state.adding, state.db = False, DEFAULT_DB_ALIAS
    vars(row).update(values, _state=state)
    return row


class Columns(Generic[Row]):
    """The columns of one table in a SELECT, and the way from their values back to a row."""

    def __init__(self, model: type[Row], alias: str, only: Sequence[str] = ()) -> None:
        self.model, self.alias = model, alias
        self.fields = [f for f in model._meta.concrete_fields if not only or f.name in only]

    def __str__(self) -> str:
        return ", ".join(f'{self.alias}."{field.column}"' for field in self.fields)

    @cached_property
    def _converters(self) -> list[tuple[str, Any, Any]]:
        columns: dict[str, Any] = {f.attname: f.get_col(self.alias) for f in self.fields}
        return [
            (name, column, convert)
            for name, column in columns.items()
            for convert in connection.ops.get_db_converters(column)
            + column.get_db_converters(connection)
        ]

    def take(self, values: Iterator[Any]) -> Row:
        """Uses up as many of `values` as it has columns."""
        found = {field.attname: next(values) for field in self.fields}
        database = connections[DEFAULT_DB_ALIAS]
        for name, column, convert in self._converters:
            if found[name] is not None:
                found[name] = convert(found[name], column, database)
        return instance(self.model, found.items())


def blank_but_for(model: type[Row], values: Mapping[str, Any]) -> Row:
    """A new row that is only inserted, and whose defaults are all constants."""
    row = instance(model, _defaults(model).items())
    vars(row).update(values)
    return row


@cache
def _defaults(model: type[Model]) -> dict[str, Any]:
    return {field.attname: field.get_default() for field in model._meta.concrete_fields}


def _values(rows: Sequence[Model], fields: Sequence[Field]) -> list[Any]:
    database = connections[DEFAULT_DB_ALIAS]
    columns = [(field.attname, _needs_no_preparing(field), field) for field in fields]
    # The rows of one action share a few times, and preparing one is slow.
    moments: dict[datetime, Any] = {}

    def prepared(value: Any, field: Field) -> Any:
        if type(value) is UUID:
            return value.hex
        if type(value) is not datetime:
            return field.get_db_prep_save(value, database)
        if (instant := value.astimezone(UTC)) not in moments:
            moments[instant] = field.get_db_prep_save(value, database)
        return moments[instant]

    return [
        value if (value := loaded[name]) is None or type(value) is ready else prepared(value, field)
        for loaded in map(vars, rows)
        for name, ready, field in columns
    ]


@cache
def _needs_no_preparing(field: Field) -> type | None:
    """The type of value that either driver takes as it is."""
    kind = getattr(field, "target_field", field).get_internal_type()
    return int if kind.endswith(("IntegerField", "AutoField")) else _PLAIN.get(kind)


def _insert_values(rows: Sequence[Model]) -> None:
    table = rows[0]._meta
    fields = [field for field in table.concrete_fields if field is not table.auto_field]
    columns = ", ".join(f'"{field.column}"' for field in fields)
    blanks = ", ".join([f"({', '.join(['%s'] * len(fields))})"] * len(rows))
    sql = f"INSERT INTO {table.db_table} ({columns}) VALUES {blanks}"
    values = _values(rows, fields)
    with connection.cursor() as cursor:
        if table.auto_field:
            cursor.execute(f'{sql} RETURNING "{table.auto_field.column}"', values)
            for row, [key] in zip(rows, sorted(cursor.fetchall()), strict=True):
                row.pk = key
        else:
            cursor.execute(sql, values)


def _copy_in(rows: Sequence[Model]) -> None:
    """PostgreSQL's driver takes longer to read a long INSERT than the server does to run it."""
    table = rows[0]._meta
    if table.auto_field:
        numbers = "SELECT nextval(pg_get_serial_sequence(%s, %s)) FROM generate_series(1, %s)"
        keys = fetch(numbers, table.db_table, table.auto_field.column, len(rows))
        for row, [key] in zip(rows, sorted(keys), strict=True):
            row.pk = key
    fields = table.concrete_fields
    columns = ", ".join(f'"{field.column}"' for field in fields)
    sql, values = f"COPY {table.db_table} ({columns}) FROM STDIN", _values(rows, fields)
    with connection.cursor() as cursor, connection.wrap_database_errors, cursor.copy(sql) as copy:
        for start in range(0, len(values), len(fields)):
            copy.write_row(values[start : start + len(fields)])


def insert(rows: Sequence[Model]) -> None:
    """Like `bulk_create`. A key that the database assigns is set on its row."""
    for start in range(0, len(rows), _BATCH):
        batch = rows[start : start + _BATCH]
        is_worth_copying = len(batch) >= _FEWEST_COPIED and connection.vendor == "postgresql"
        (_copy_in if is_worth_copying else _insert_values)(batch)
        for row in batch:
            row._state.adding, row._state.db = False, DEFAULT_DB_ALIAS


def update(row: Model, names: Sequence[str]) -> None:
    """Like `save(update_fields=names)`."""
    table = row._meta
    fields = [field for field in table.concrete_fields if field.attname in names]
    changes = ", ".join(f'"{field.column}" = %s' for field in fields)
    with connection.cursor() as cursor:
        sql = f"UPDATE {table.db_table} SET {changes} WHERE id = %s"
        cursor.execute(sql, [*_values([row], fields), _stored(row.pk)])
