"""The tables that no model describes: the shared cache, and recall's full-text index."""

from django.core.management import call_command
from django.db import migrations

FULL_TEXT = {
    "sqlite": [
        "CREATE VIRTUAL TABLE tracker_memory_index "
        "USING fts5(text, scope, tokenize='porter unicode61 remove_diacritics 2')"
    ],
    "postgresql": [
        "ALTER TABLE tracker_memory ADD COLUMN words tsvector GENERATED ALWAYS AS "
        "(to_tsvector('english', translate(text, './_-:@', '      '))) STORED",
        "CREATE INDEX memory_by_words ON tracker_memory USING gin (words)",
    ],
}


def create(apps, schema_editor):
    connection = schema_editor.connection
    call_command("createcachetable", database=connection.alias, verbosity=0)
    for statement in FULL_TEXT[connection.vendor]:
        schema_editor.execute(statement)


class Migration(migrations.Migration):
    dependencies = [("tracker", "0001_initial")]
    operations = [migrations.RunPython(create)]
