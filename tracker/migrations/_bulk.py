"""Writing many rows in plain SQL, since the ORM's bulk writes would take most of an upgrade."""

import sys

from tqdm import tqdm

BATCH = 500


def progress_bar(doing, total):
    return tqdm(
        total=total, desc=doing, unit="", delay=1, mininterval=0.2 if sys.stderr.isatty() else 5
    )


def _values(editor, fields, row):
    values = (row.get(field.attname) for field in fields)
    return [
        None if value is None else field.get_db_prep_save(value, editor.connection)
        for field, value in zip(fields, values, strict=True)
    ]


def update(editor, rows, columns):
    table = rows[0]._meta
    fields = [table.get_field(name) for name in (*columns, "id")]
    changes = ", ".join(f"{name} = %s" for name in columns)
    with editor.connection.cursor() as cursor:
        values = [_values(editor, fields, vars(row)) for row in rows]
        cursor.executemany(f"UPDATE {table.db_table} SET {changes} WHERE id = %s", values)


def insert(editor, model, rows):
    """Many to a statement, since SQLite writes its full-text index out after each."""
    fields = [field for field in model._meta.concrete_fields if not field.primary_key]
    columns = ", ".join(f'"{field.column}"' for field in fields)
    for start in range(0, len(rows), BATCH):
        batch = rows[start : start + BATCH]
        blanks = ", ".join([f"({', '.join(['%s'] * len(fields))})"] * len(batch))
        values = [value for row in batch for value in _values(editor, fields, row)]
        with editor.connection.cursor() as cursor:
            cursor.execute(
                f"INSERT INTO {model._meta.db_table} ({columns}) VALUES {blanks}", values
            )
