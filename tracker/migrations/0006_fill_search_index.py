"""Makes stored work searchable, and puts it back in recall."""

from types import SimpleNamespace

from django.db import migrations

from tracker.method.entries import INDEXED
from tracker.migrations._bulk import BATCH, insert, progress_bar
from tracker.queries.history import Tables

# Of very many matches search ranks the latest entries, so the weightiest kinds go in last.
IN_ORDER = ("Comment", "Review", "Check", "Evidence", "Insight", "Investigation", "Hypothesis")
# Besides the columns that entries are made from.
_ABOUT_ROW = (
    *("id", "workspace_id", "hypothesis_id", "investigation_id", "board_check_id"),
    *("created_at", "updated_at", "concluded_at"),
)


def fill_index(apps, editor):
    tables = Tables(apps, editor.connection.alias)
    with progress_bar("Indexing", sum(tables[name].count() for name in IN_ORDER)) as bar:
        for name in IN_ORDER:
            has = {field.attname for field in tables[name].model._meta.concrete_fields}
            columns = has & {*_ABOUT_ROW, *INDEXED[name].columns}
            remaining = rows = tables[name].order_by("id").values(*columns)
            while batch := [SimpleNamespace(**row) for row in remaining[:BATCH]]:
                entries = [entry for row in batch for entry in INDEXED[name].entries_of(row)]
                insert(editor, tables["SearchEntry"].model, entries)
                remaining = rows.filter(id__gt=batch[-1].id)
                bar.update(len(batch))


class Migration(migrations.Migration):
    dependencies = [("tracker", "0005_read_history_again")]

    operations = [migrations.RunPython(fill_index)]
