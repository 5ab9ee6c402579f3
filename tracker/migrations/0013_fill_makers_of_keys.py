"""Who made each key, which release 1.0.0 wrote only in the access log."""

from django.db import migrations


def fill(apps, editor):
    keys, entries, users = (
        apps.get_model("tracker", name).objects.using(editor.connection.alias)
        for name in ("ApiKey", "AccessEvent", "User")
    )
    ids = dict(users.values_list("username", "id"))
    for entry in entries.filter(event_type="key_created", credential_kind="user"):
        made = keys.filter(workspace=entry.workspace_id, prefix=entry.data["prefix"])
        while key_ids := list(made.filter(made_by=None).values_list("id", flat=True)):
            keys.filter(id__in=key_ids).update(made_by=ids.get(entry.credential))
            made = keys.filter(issued_by__in=key_ids)


class Migration(migrations.Migration):
    dependencies = [("tracker", "0012_account_columns")]
    operations = [migrations.RunPython(fill, migrations.RunPython.noop)]
