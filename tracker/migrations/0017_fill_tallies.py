from django.db import migrations

from tracker.migrations._bulk import insert
from tracker.queries.history import Tables
from tracker.queries.tallies import count_rows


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


def fill_first_issuers(apps, editor):
    keys = Tables(apps, editor.connection.alias)["ApiKey"]
    issuers = dict(keys.exclude(issued_by=None).values_list("id", "issued_by"))
    for key_id, first in issuers.items():
        while first in issuers:
            first = issuers[first]
        keys.filter(id=key_id).update(first_issuer=first)


class Migration(migrations.Migration):
    dependencies = [("tracker", "0016_tallies")]
    operations = [migrations.RunPython(fill_tallies), migrations.RunPython(fill_first_issuers)]
