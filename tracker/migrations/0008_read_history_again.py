"""Reads each hypothesis's events by today's rules, for its summary, the scores and the audit."""

import sys
from zoneinfo import ZoneInfo

from django.db import migrations
from tqdm import tqdm

from tracker.method.score_rows import audit_rows, score_rows
from tracker.queries.history import Tables, summaries_of

BATCH = 500
COLUMNS = (
    *("has_risen", "has_fallen", "has_real_rise", "has_real_fall"),
    *("ledger", "forecast_spread", "strayed_by"),
)


def _run(editor, sql, fields, rows):
    """Plain SQL, since the ORM's bulk writes would take most of the upgrade's time."""
    connection = editor.connection
    values = [
        [field.get_db_prep_save(row.get(field.attname), connection) for field in fields]
        for row in rows
    ]
    with connection.cursor() as cursor:
        cursor.executemany(sql, values)


def _insert(editor, model, rows):
    fields = [field for field in model._meta.concrete_fields if not field.primary_key]
    columns = ", ".join(f'"{field.column}"' for field in fields)
    blanks = ", ".join(["%s"] * len(fields))
    _run(editor, f"INSERT INTO {model._meta.db_table} ({columns}) VALUES ({blanks})", fields, rows)


def _update(editor, hypotheses):
    fields = [hypotheses[0]._meta.get_field(name) for name in (*COLUMNS, "id")]
    changes = ", ".join(f"{name} = %s" for name in COLUMNS)
    _run(
        editor,
        f"UPDATE tracker_hypothesis SET {changes} WHERE id = %s",
        fields,
        map(vars, hypotheses),
    )


def read_history(apps, editor):
    tables = Tables(apps, editor.connection.alias)
    zones = {each.pk: ZoneInfo(each.time_zone) for each in tables["Workspace"]}
    remaining = hypotheses = tables["Hypothesis"].order_by("id")
    progress = {"unit": "", "delay": 1, "mininterval": 0.2 if sys.stderr.isatty() else 5}
    with tqdm(total=hypotheses.count(), desc="Reading history", **progress) as bar:
        while batch := list(remaining[:BATCH]):
            for row, summary in summaries_of(batch, tables):
                vars(row).update({name: getattr(summary, name) for name in COLUMNS})
            _update(editor, batch)
            for name, rows_of in (("ScoreRow", score_rows), ("AuditRow", audit_rows)):
                rows = [row for each in batch for row in rows_of(each, zones[each.workspace_id])]
                _insert(editor, tables[name].model, rows)
            remaining = hypotheses.filter(id__gt=batch[-1].id)
            bar.update(len(batch))


class Migration(migrations.Migration):
    dependencies = [("tracker", "0007_forecast_tables")]

    operations = [migrations.RunPython(read_history)]
