"""Reads every history by today's rules, for the summaries, scores, audit and totals."""

from zoneinfo import ZoneInfo

from django.db import migrations

from tracker.method.score_rows import audit_rows, score_rows
from tracker.migrations._bulk import BATCH, insert, progress_bar, update
from tracker.queries.history import Tables, summaries_of
from tracker.queries.tallies import count_rows

COLUMNS = (
    *("has_risen", "has_fallen", "has_real_rise", "has_real_fall"),
    *("ledger", "forecast_spread", "strayed_by"),
)


def read_history(apps, editor):
    tables = Tables(apps, editor.connection.alias)
    zones = {each.pk: ZoneInfo(each.time_zone) for each in tables["Workspace"]}
    remaining = hypotheses = tables["Hypothesis"].order_by("id")
    with progress_bar("Reading history", hypotheses.count()) as bar:
        while batch := list(remaining[:BATCH]):
            for row, summary in summaries_of(batch, tables):
                vars(row).update({name: getattr(summary, name) for name in COLUMNS})
            update(editor, batch, COLUMNS)
            for name, rows_of in (("ScoreRow", score_rows), ("AuditRow", audit_rows)):
                rows = [row for each in batch for row in rows_of(each, zones[each.workspace_id])]
                insert(editor, tables[name].model, rows)
            remaining = hypotheses.filter(id__gt=batch[-1].id)
            bar.update(len(batch))


def fill_tallies(apps, editor):
    tables = Tables(apps, editor.connection.alias)
    for workspace in tables["Workspace"]:
        counted = ("Hypothesis", "Evidence", "Event")
        found = count_rows(*(tables[name].filter(workspace=workspace) for name in counted))
        rows = [
            {"workspace_id": workspace.pk, **key._asdict(), "count": count}
            for key, count in found.items()
        ]
        insert(editor, tables["Tally"].model, rows)


class Migration(migrations.Migration):
    dependencies = [("tracker", "0004_fill_owners_and_distrust")]

    operations = [migrations.RunPython(read_history), migrations.RunPython(fill_tallies)]
